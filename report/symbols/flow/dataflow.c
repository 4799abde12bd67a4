/* Variables are the registers, and the cells of memory at fixed addresses that the code stores to,
 * which is where unoptimised code keeps everything. Other stores are taken to change no address.
 *
 * Each pass supposes that a loop changes only the variables that it is known to carry, and finds
 * more of those; the last pass finds none. */
#include "report/symbols/flow/dataflow.h"

enum { MAX_VARIABLES = GLH_REGISTERS + 270, MAX_PASSES = 12 };

struct state {
    const struct glh_sum *variables[MAX_VARIABLES];   /* NULL: as the function found it */
    const struct glh_sum *condition;                  /* of the latest branch */
    const struct glh_sum *passed[GLH_STEP_ARGUMENTS]; /* to the latest call, so now stale */
};

struct solver {
    struct glh_dataflow *flow;
    const struct glh_machine *machine;
    glh_sums *values;
    GHashTable *cells; /* an address -> its variable */
    const struct glh_sum *initial[MAX_VARIABLES];
    size_t variable_count;
    struct state *exits;            /* by block */
    bool (*carried)[MAX_VARIABLES]; /* by block */
    glh_flow_visitor *visit;        /* set for the last pass */
    void *data;
};

struct glh_flow_state {
    struct solver *solver;
    const struct state *state;
    uint32_t node;
};

static const struct glh_sum *variable_in(const struct solver *solver, const struct state *state,
                                         size_t variable)
{
    return state->variables[variable] ? state->variables[variable] : solver->initial[variable];
}

static const struct glh_sum *loaded(struct solver *solver, const struct glh_sum *address,
                                    uint32_t node)
{
    struct glh_unknown load = {.kind = GLH_UNKNOWN_LOAD, .operands = {address}, .node = node};
    return glh_unknown(solver->values, load)->value;
}

static bool is_fixed(const struct glh_sum *address)
{
    const struct glh_unknown *base = glh_sum_base(address);
    return address->count == 0 || (base && base->kind <= GLH_UNKNOWN_FRAME);
}

static size_t cell_at(const struct solver *solver, const struct glh_sum *address)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(solver->cells, address));
}

static const struct glh_sum *word_address(const struct solver *solver, uint32_t node, uint8_t word)
{
    const struct glh_sum *address = solver->flow->nodes[node].address;
    return word ? glh_sum_add(solver->values, address, word,
                              glh_sum_constant(solver->values, sizeof(uint64_t)))
                : address;
}

static void store(struct solver *solver, struct state *state, uint32_t node, uint8_t word,
                  const struct glh_sum *value)
{
    const struct glh_sum *address = word_address(solver, node, word);
    size_t cell = cell_at(solver, address);
    solver->flow->nodes[node].outputs[word] = value;
    if (!cell && is_fixed(address) && solver->variable_count < MAX_VARIABLES) {
        cell = solver->variable_count++;
        solver->initial[cell] = loaded(solver, address, node);
        g_hash_table_insert(solver->cells, (void *)address, GSIZE_TO_POINTER(cell));
    }
    if (cell)
        state->variables[cell] = value;
}

static const struct glh_sum *load(struct solver *solver, const struct state *state, uint32_t node,
                                  const struct glh_sum *address)
{
    size_t cell = cell_at(solver, address);
    return cell ? variable_in(solver, state, cell) : loaded(solver, address, node);
}

const struct glh_sum *glh_state_register(const glh_flow_state *state, uint8_t reg)
{
    return variable_in(state->solver, state->state, reg);
}

const struct glh_sum *glh_state_memory(const glh_flow_state *state, const struct glh_sum *address)
{
    return load(state->solver, state->state, state->node, address);
}

static const struct glh_sum *read_operand(struct solver *solver, const struct state *state,
                                          uint32_t node, struct glh_operand operand)
{
    const struct glh_sum *address = solver->flow->nodes[node].address;
    switch (operand.kind) {
    case GLH_OPERAND_REGISTER:
        return variable_in(solver, state, operand.number);
    case GLH_OPERAND_CONSTANT:
        return glh_sum_constant(solver->values,
                                glh_node_at(solver->flow->graph, node)->step->constant);
    case GLH_OPERAND_MEMORY:
        return load(solver, state, node, word_address(solver, node, operand.number));
    case GLH_OPERAND_ADDRESS:
        return address;
    default:
        return glh_sum_constant(solver->values, 0);
    }
}

static void write_operand(struct solver *solver, struct state *state, uint32_t node,
                          struct glh_operand operand, const struct glh_sum *value)
{
    if (operand.kind == GLH_OPERAND_MEMORY) {
        store(solver, state, node, operand.number, value);
        return;
    }
    if (operand.number == solver->machine->stack && !is_fixed(value))
        value = glh_unknown(solver->values, (struct glh_unknown){GLH_UNKNOWN_FRAME, node})->value;
    state->variables[operand.number] = value;
    if (glh_node_at(solver->flow->graph, node)->step->kind == GLH_STEP_MOVE)
        solver->flow->nodes[node].outputs[0] = value;
    uint8_t second = solver->machine->second_word(operand.number);
    if (second)
        state->variables[second] = NULL;
}

static const struct glh_sum *address_of(struct solver *solver, const struct state *state,
                                        uint32_t node, const struct glh_step *step)
{
    const struct glh_sum *sum = glh_sum_constant(solver->values, step->memory.displacement);
    sum = glh_sum_add(solver->values, sum, 1, read_operand(solver, state, node, step->memory.base));
    if (step->memory.index.kind == GLH_OPERAND_NONE)
        return sum;
    return glh_sum_add(solver->values, sum, step->memory.scale,
                       read_operand(solver, state, node, step->memory.index));
}

static void compute(struct solver *solver, struct state *state, uint32_t node,
                    const struct glh_step *step)
{
    struct glh_unknown other = {.kind = GLH_UNKNOWN_OTHER};
    const struct glh_sum **inputs = other.operands, *result = NULL;
    for (size_t i = 0; i < GLH_STEP_INPUTS && step->inputs[i].kind; i++)
        inputs[i] = read_operand(solver, state, node, step->inputs[i]);
    if (step->kind == GLH_STEP_MOVE)
        result = inputs[0];
    else if (step->kind == GLH_STEP_MULTIPLY && inputs[1])
        result = glh_sum_multiply(solver->values, inputs[0], inputs[1]);
    else if ((step->kind == GLH_STEP_ADD || step->kind == GLH_STEP_SUBTRACT) && inputs[1])
        result =
            glh_sum_add(solver->values, inputs[0], step->kind == GLH_STEP_ADD ? 1 : -1, inputs[1]);
    for (size_t i = 0; i < GLH_STEP_OUTPUTS && step->outputs[i].kind; i++) {
        other.tag = step->operation * GLH_STEP_OUTPUTS + i;
        if (step->kind == GLH_STEP_MOVE_PAIR)
            result = inputs[i];
        write_operand(solver, state, node, step->outputs[i],
                      result ? result : glh_unknown(solver->values, other)->value);
    }
}

static void move_stack(struct solver *solver, struct state *state, int64_t return_addresses)
{
    state->variables[solver->machine->stack] = glh_sum_add(
        solver->values, variable_in(solver, state, solver->machine->stack), return_addresses,
        glh_sum_constant(solver->values, solver->machine->return_address_bytes));
}

/* A callee may write to the cell that an argument points to, and may fill a nearby null pointer. */
static void forget_cells(struct solver *solver, struct state *state, const struct glh_sum *argument)
{
    enum { OBJECT_BYTES = 256 };
    if (!is_fixed(argument) || glh_sum_is_zero(argument))
        return;
    for (size_t cell = GLH_REGISTERS; cell < solver->variable_count; cell++) {
        const struct glh_sum *address = solver->initial[cell]->terms[0].unknown->operands[0];
        uint64_t offset = (uint64_t)address->constant - (uint64_t)argument->constant;
        if (state->variables[cell] && glh_sum_base(address) == glh_sum_base(argument) &&
            (!offset || (offset < OBJECT_BYTES && glh_sum_is_zero(state->variables[cell]))))
            state->variables[cell] = NULL;
    }
}

/* Where callees are inlined, one that is not is foreign, and changes every register that it may.
 * Otherwise the general registers stay: gcc keeps values in those that it knows a callee spares. */
static void call_unread(struct solver *solver, struct state *state, uint32_t node)
{
    const struct glh_machine *machine = solver->machine;
    struct glh_node_values *seen = &solver->flow->nodes[node];
    bool is_foreign = solver->flow->graph->inlines_callees;
    uint64_t kept = machine->kept_by_calls | (is_foreign ? 0 : machine->general);
    for (size_t i = 0; i < GLH_STEP_ARGUMENTS; i++)
        seen->arguments[i] = variable_in(solver, state, machine->arguments[i]);
    struct glh_unknown result = {.kind = GLH_UNKNOWN_RESULT,
                                 .block = seen->block,
                                 .operands = {seen->arguments[0]},
                                 .node = node};
    for (size_t i = 0; i < GLH_STEP_RESULTS; i++) {
        result.tag = node * GLH_STEP_RESULTS + i;
        seen->outputs[i] = glh_unknown(solver->values, result)->value;
    }
    for (size_t i = 0; i < GLH_REGISTERS; i++)
        if (i >= 8 * sizeof kept || !(kept >> i & 1))
            state->variables[i] = is_foreign ? seen->outputs[1] : NULL;
    for (size_t i = 0; i < GLH_STEP_RESULTS; i++)
        state->variables[machine->results[i]] = seen->outputs[i];
    for (size_t i = 0; !is_foreign && i < GLH_STEP_ARGUMENTS; i++)
        if (seen->arguments[i] != state->passed[i] || i == 0)
            forget_cells(solver, state, seen->arguments[i]);
    memcpy(state->passed, seen->arguments, sizeof state->passed);
}

static void run_node(struct solver *solver, struct state *state, uint32_t index)
{
    const struct glh_graph_node *node = glh_node_at(solver->flow->graph, index);
    const struct glh_step *step = node->step;
    struct glh_node_values *seen = &solver->flow->nodes[index];
    if (step->memory.bytes || step->inputs[0].kind == GLH_OPERAND_ADDRESS)
        seen->address = address_of(solver, state, index, step);
    bool is_tail_call =
        step->kind == GLH_STEP_JUMP && (node->next[0] || (step->length && !node->next[1]));
    if (solver->visit)
        solver->visit(solver->flow, index, &(glh_flow_state){solver, state, index}, solver->data);
    for (size_t i = 0; step->kind == GLH_STEP_RETURN && i < GLH_STEP_RESULTS; i++)
        seen->outputs[i] = variable_in(solver, state, solver->machine->results[i]);
    if (step->kind >= GLH_STEP_MOVE && step->kind <= GLH_STEP_OTHER)
        compute(solver, state, index, step);
    else if (step->kind == GLH_STEP_BRANCH)
        state->condition = seen->condition = variable_in(solver, state, solver->machine->flags);
    else if (node->enters_callee)
        move_stack(solver, state, -1);
    else if (step->kind == GLH_STEP_CALL || is_tail_call)
        call_unread(solver, state, index);
    if (step->kind == GLH_STEP_RETURN || is_tail_call)
        move_stack(solver, state, 1);
}

static bool is_latch(const struct glh_basic_block *previous, const struct glh_basic_block *block)
{
    return previous->index >= block->index;
}

/* The difference that is known to be 0 as an edge leaves a loop, or NULL. */
static const struct glh_sum *zero_on_leaving(const struct solver *solver,
                                             const struct glh_basic_block *from,
                                             const struct glh_basic_block *to)
{
    const struct glh_graph_node *last = glh_node_at(solver->flow->graph, from->end - 1);
    if (last->step->kind != GLH_STEP_BRANCH || last->step->test > GLH_TAKEN_UNLESS_ZERO ||
        glh_loop_holds(from->loop, to) ||
        to->first != last->next[last->step->test == GLH_TAKEN_IF_ZERO])
        return NULL;
    return solver->exits[from->index].condition;
}

/* A pointer that has reached its end is that end: gcc finds the next column from it. */
static const struct glh_sum *along(const struct solver *solver, const struct glh_basic_block *from,
                                   const struct glh_basic_block *to, size_t variable)
{
    const struct glh_sum *value = variable_in(solver, &solver->exits[from->index], variable);
    const struct glh_sum *zero = from->loop == to->loop ? NULL : zero_on_leaving(solver, from, to);
    if (!zero)
        return value;
    GLH_EACH_TERM(known, zero)
    {
        if (known->unknown->kind != GLH_UNKNOWN_CARRIED ||
            known->unknown->block != from->loop->header ||
            (known->times != 1 && known->times != -1))
            continue;
        GLH_EACH_TERM(term, value)
        if (term->unknown == known->unknown && term->times != INT64_MIN)
            return glh_sum_add(solver->values, value, -known->times * term->times, zero);
    }
    return value;
}

/* The variable's value if it is the same on every edge of one direction into a block; or NULL. */
static const struct glh_sum *agreed(const struct solver *solver,
                                    const struct glh_basic_block *block, size_t variable,
                                    bool backward)
{
    const struct glh_sum *common = NULL;
    GLH_EACH_POINTER (struct glh_basic_block, previous, block->before) {
        if (is_latch(previous, block) != backward)
            continue;
        const struct glh_sum *value = along(solver, previous, block, variable);
        if (common && value != common)
            return NULL;
        common = value;
    }
    return common;
}

static void add_condition(const struct solver *solver, struct glh_unknown *unknown,
                          const struct glh_basic_block *block)
{
    if (solver->exits[block->index].condition)
        g_ptr_array_add(unknown->conditions, (void *)solver->exits[block->index].condition);
}

static void add_alternatives(const struct solver *solver, struct glh_unknown *unknown,
                             bool backward)
{
    bool is_chosen = !agreed(solver, unknown->block, unknown->tag, backward);
    const struct glh_basic_block *fork = NULL; /* where the ways to the block part */
    g_ptr_array_set_size(unknown->conditions, 0);
    GLH_EACH_POINTER (struct glh_basic_block, previous, unknown->block->before) {
        if (is_latch(previous, unknown->block) != backward)
            continue;
        g_ptr_array_add(unknown->inputs,
                        (void *)along(solver, previous, unknown->block, unknown->tag));
        while (fork && !glh_block_descends_from(previous, fork))
            fork = fork->before->pdata[0];
        fork = fork ?: previous;
        if (is_chosen)
            add_condition(solver, unknown, previous);
    }
    if (is_chosen && fork)
        add_condition(solver, unknown, fork);
}

static struct glh_unknown *unknown_at(const struct solver *solver, enum glh_unknown_kind kind,
                                      const struct glh_basic_block *block, size_t variable)
{
    return glh_unknown(solver->values, (struct glh_unknown){kind, variable, block});
}

static const struct glh_sum *on_entry(const struct solver *solver,
                                      const struct glh_basic_block *block, size_t variable)
{
    const struct glh_sum *value =
        block->index ? agreed(solver, block, variable, false) : solver->initial[variable];
    if (value)
        return value;
    struct glh_unknown *choice = unknown_at(solver, GLH_UNKNOWN_CHOICE, block, variable);
    g_ptr_array_set_size(choice->inputs, 0);
    add_alternatives(solver, choice, false);
    return choice->value;
}

/* Notes the variables that two edges into a block may disagree on, or that an edge may change. */
static void find_merged(const struct solver *solver, const struct glh_basic_block *block,
                        const struct state *state, bool *is_merged)
{
    memcpy(is_merged, solver->carried[block->index], solver->variable_count);
    GLH_EACH_POINTER (struct glh_basic_block, previous, block->before) {
        const struct state *exit = &solver->exits[previous->index];
        bool is_exit = zero_on_leaving(solver, previous, block);
        for (size_t i = 0; !is_latch(previous, block) && i < solver->variable_count; i++)
            is_merged[i] |= is_exit || exit->variables[i] != state->variables[i];
    }
}

static void run_block(struct solver *solver, const struct glh_basic_block *block)
{
    struct state state = {0};
    if (block->index) /* The search came from the first of those before it. */
        state = solver->exits[((struct glh_basic_block *)block->before->pdata[0])->index];
    bool is_merged[MAX_VARIABLES];
    find_merged(solver, block, &state, is_merged);
    for (size_t i = 0; i < solver->variable_count; i++)
        if (is_merged[i])
            state.variables[i] = solver->carried[block->index][i]
                                     ? unknown_at(solver, GLH_UNKNOWN_CARRIED, block, i)->value
                                     : on_entry(solver, block, i);
    for (uint32_t node = block->first; node < block->end; node++) {
        solver->flow->nodes[node].block = block;
        run_node(solver, &state, node);
    }
    solver->exits[block->index] = state;
}

/* Returns whether the loop carries more than was supposed. */
static bool close_loop(struct solver *solver, const struct glh_basic_block *header)
{
    bool found_more = false;
    for (size_t i = 0; i < solver->variable_count; i++) {
        bool *is_carried = &solver->carried[header->index][i];
        const struct glh_sum *first = on_entry(solver, header, i);
        if (*is_carried) {
            struct glh_unknown *carried = unknown_at(solver, GLH_UNKNOWN_CARRIED, header, i);
            g_ptr_array_set_size(carried->inputs, 0);
            g_ptr_array_add(carried->inputs, (void *)first);
            add_alternatives(solver, carried, true);
        } else if (i != solver->machine->stack && agreed(solver, header, i, true) != first) {
            found_more = *is_carried = true;
        }
    }
    return found_more;
}

static bool run_pass(struct solver *solver)
{
    bool found_more = false;
    GLH_EACH_POINTER (struct glh_basic_block, block, solver->flow->graph->blocks)
        run_block(solver, block);
    GLH_EACH_POINTER (struct glh_loop, loop, solver->flow->graph->loops)
        found_more |= close_loop(solver, loop->header);
    return found_more;
}

const struct glh_sum *glh_entry_value(struct glh_dataflow *flow, uint8_t reg)
{
    return glh_unknown(flow->values, (struct glh_unknown){GLH_UNKNOWN_ENTRY, reg})->value;
}

struct glh_dataflow *glh_dataflow_new(struct glh_graph *graph, glh_flow_visitor *visit, void *data)
{
    struct glh_dataflow *flow = g_new(struct glh_dataflow, 1);
    *flow = (struct glh_dataflow){graph, glh_sums_new(),
                                  g_new0(struct glh_node_values, graph->nodes->len),
                                  g_hash_table_new(NULL, NULL)};
    g_autoptr(GHashTable) cells = g_hash_table_new(NULL, NULL);
    g_autofree struct state *exits = g_new0(struct state, graph->blocks->len);
    g_autofree void *carried = g_malloc0_n(graph->blocks->len, MAX_VARIABLES);
    struct solver solver = {flow, graph->machine, flow->values, cells,
                            {0},  GLH_REGISTERS,  exits,        carried};
    for (uint32_t i = 0; i < GLH_REGISTERS; i++)
        solver.initial[i] = glh_entry_value(flow, i);
    for (int pass = 0; pass < MAX_PASSES; pass++)
        if (!run_pass(&solver))
            break;
    solver.visit = visit;
    solver.data = data;
    if (visit)
        run_pass(&solver);
    return flow;
}

void glh_dataflow_free(struct glh_dataflow *flow)
{
    glh_graph_free(flow->graph);
    glh_sums_free(flow->values);
    g_hash_table_unref(flow->memo);
    g_free(flow->nodes);
    g_free(flow);
}

bool glh_is_in_frame(const struct glh_dataflow *flow, const struct glh_sum *address)
{
    GLH_EACH_TERM(term, address)
    if (term->unknown->kind == GLH_UNKNOWN_FRAME ||
        (term->unknown->kind == GLH_UNKNOWN_ENTRY &&
         term->unknown->tag == flow->graph->machine->stack))
        return true;
    return false;
}
