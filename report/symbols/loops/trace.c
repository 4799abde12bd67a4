/* Variables are the registers, and the cells of memory at fixed addresses that the code stores to,
 * which is where unoptimised code keeps everything. Other stores are taken to change no address.
 *
 * Each pass supposes that a loop changes only the variables that it is known to carry, and finds
 * more of those; the last pass finds none. */
#include "report/symbols/loops/trace.h"

enum { MAX_VARIABLES = 320, MAX_PASSES = 12 };

struct state {
    const struct glh_sum *variables[MAX_VARIABLES]; /* NULL: as the function found it */
    const struct glh_sum *condition;                /* of the latest branch */
};

struct tracer {
    struct glh_access_trace *trace;
    glh_sums *values;
    GHashTable *cells; /* an address -> its variable */
    const struct glh_sum *initial[MAX_VARIABLES];
    size_t variable_count;
    struct state *exits;            /* by block */
    bool (*carried)[MAX_VARIABLES]; /* by block */
};

static const struct glh_sum *variable_in(const struct tracer *tracer, const struct state *state,
                                         size_t variable)
{
    return state->variables[variable] ? state->variables[variable] : tracer->initial[variable];
}

static const struct glh_sum *loaded(struct tracer *tracer, const struct glh_sum *address,
                                    uint32_t node)
{
    struct glh_unknown load = {.kind = GLH_UNKNOWN_LOAD, .operands = {address}, .node = node};
    return glh_unknown(tracer->values, load)->value;
}

static bool is_fixed(const struct glh_sum *address)
{
    const struct glh_unknown *base = glh_sum_base(address);
    return address->count == 0 || (base && base->kind <= GLH_UNKNOWN_FRAME);
}

static size_t cell_at(const struct tracer *tracer, const struct glh_sum *address)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(tracer->cells, address));
}

static void store(struct tracer *tracer, struct state *state, uint32_t node,
                  const struct glh_sum *value)
{
    const struct glh_sum *address = tracer->trace->sightings[node].address;
    size_t cell = cell_at(tracer, address);
    if (!cell && is_fixed(address) && tracer->variable_count < MAX_VARIABLES) {
        cell = tracer->variable_count++;
        tracer->initial[cell] = loaded(tracer, address, node);
        g_hash_table_insert(tracer->cells, (void *)address, GSIZE_TO_POINTER(cell));
    }
    if (cell)
        state->variables[cell] = value;
}

static const struct glh_sum *read_operand(struct tracer *tracer, const struct state *state,
                                          uint32_t node, struct glh_access_operand operand)
{
    const struct glh_sum *address = tracer->trace->sightings[node].address;
    switch (operand.kind) {
    case GLH_OPERAND_REGISTER:
        return variable_in(tracer, state, operand.number);
    case GLH_OPERAND_CONSTANT:
        return glh_sum_constant(tracer->values,
                                glh_flow_node(tracer->trace->flow, node)->step->constant);
    case GLH_OPERAND_MEMORY:
        return cell_at(tracer, address) ? variable_in(tracer, state, cell_at(tracer, address))
                                        : loaded(tracer, address, node);
    case GLH_OPERAND_ADDRESS:
        return address;
    default:
        return glh_sum_constant(tracer->values, 0);
    }
}

static void write_operand(struct tracer *tracer, struct state *state, uint32_t node,
                          struct glh_access_operand operand, const struct glh_sum *value)
{
    if (operand.kind == GLH_OPERAND_MEMORY) {
        store(tracer, state, node, value);
        return;
    }
    if (operand.number == glh_convention.stack && !is_fixed(value))
        value = glh_unknown(tracer->values, (struct glh_unknown){GLH_UNKNOWN_FRAME, node})->value;
    state->variables[operand.number] = value;
}

static const struct glh_sum *address_of(struct tracer *tracer, const struct state *state,
                                        uint32_t node, const struct glh_access_step *step)
{
    const struct glh_sum *sum = glh_sum_constant(tracer->values, step->memory.displacement);
    sum = glh_sum_add(tracer->values, sum, 1, read_operand(tracer, state, node, step->memory.base));
    if (step->memory.index.kind == GLH_OPERAND_NONE)
        return sum;
    return glh_sum_add(tracer->values, sum, step->memory.scale,
                       read_operand(tracer, state, node, step->memory.index));
}

static void compute(struct tracer *tracer, struct state *state, uint32_t node,
                    const struct glh_access_step *step)
{
    struct glh_unknown other = {.kind = GLH_UNKNOWN_OTHER};
    const struct glh_sum **inputs = other.operands, *result = NULL;
    for (size_t i = 0; i < GLH_STEP_INPUTS && step->inputs[i].kind; i++)
        inputs[i] = read_operand(tracer, state, node, step->inputs[i]);
    if (step->kind == GLH_STEP_MOVE)
        result = inputs[0];
    else if (step->kind == GLH_STEP_MULTIPLY && inputs[1])
        result = glh_sum_multiply(tracer->values, inputs[0], inputs[1]);
    else if (step->kind != GLH_STEP_OTHER && inputs[1])
        result =
            glh_sum_add(tracer->values, inputs[0], step->kind == GLH_STEP_ADD ? 1 : -1, inputs[1]);
    for (size_t i = 0; i < GLH_STEP_OUTPUTS && step->outputs[i].kind; i++) {
        other.tag = step->operation * GLH_STEP_OUTPUTS + i;
        write_operand(tracer, state, node, step->outputs[i],
                      result ? result : glh_unknown(tracer->values, other)->value);
    }
}

static void move_stack(struct tracer *tracer, struct state *state, int64_t return_addresses)
{
    state->variables[glh_convention.stack] = glh_sum_add(
        tracer->values, variable_in(tracer, state, glh_convention.stack), return_addresses,
        glh_sum_constant(tracer->values, glh_convention.return_address_bytes));
}

static void call_unread(struct tracer *tracer, struct state *state, uint32_t node)
{
    struct glh_sighting *sighting = &tracer->trace->sightings[node];
    for (size_t i = 0; i < GLH_STEP_ARGUMENTS; i++)
        sighting->arguments[i] = variable_in(tracer, state, glh_convention.arguments[i]);
    struct glh_unknown result = {.kind = GLH_UNKNOWN_RESULT,
                                 .tag = node,
                                 .block = sighting->block,
                                 .operands = {sighting->arguments[0]},
                                 .node = node};
    const struct glh_sum *value = glh_unknown(tracer->values, result)->value;
    for (size_t i = 0; i < GLH_STEP_REGISTERS; i++)
        if (!(glh_convention.kept_by_calls >> i & 1))
            state->variables[i] = value;
}

static void run_node(struct tracer *tracer, struct state *state, uint32_t index)
{
    const struct glh_node *node = glh_flow_node(tracer->trace->flow, index);
    const struct glh_access_step *step = node->step;
    struct glh_sighting *sighting = &tracer->trace->sightings[index];
    if (step->memory.bytes || step->inputs[0].kind == GLH_OPERAND_ADDRESS)
        sighting->address = address_of(tracer, state, index, step);
    bool is_tail_call = step->kind == GLH_STEP_JUMP && node->next[0];
    if (step->kind >= GLH_STEP_MOVE && step->kind <= GLH_STEP_OTHER)
        compute(tracer, state, index, step);
    else if (step->kind == GLH_STEP_BRANCH)
        state->condition = sighting->condition = variable_in(tracer, state, glh_convention.flags);
    else if (node->enters_callee)
        move_stack(tracer, state, -1);
    else if (step->kind == GLH_STEP_CALL || is_tail_call)
        call_unread(tracer, state, index);
    if (step->kind == GLH_STEP_RETURN || is_tail_call)
        move_stack(tracer, state, 1);
}

static bool is_latch(const struct glh_block *previous, const struct glh_block *block)
{
    return previous->index >= block->index;
}

/* The difference that is known to be 0 as an edge leaves a loop, or NULL. */
static const struct glh_sum *zero_on_leaving(const struct tracer *tracer,
                                             const struct glh_block *from,
                                             const struct glh_block *to)
{
    const struct glh_node *last = glh_flow_node(tracer->trace->flow, from->end - 1);
    if (last->step->kind != GLH_STEP_BRANCH || last->step->test > GLH_TAKEN_UNLESS_ZERO ||
        glh_loop_holds(from->loop, to) ||
        to->first != last->next[last->step->test == GLH_TAKEN_IF_ZERO])
        return NULL;
    return tracer->exits[from->index].condition;
}

/* A pointer that has reached its end is that end: gcc finds the next column from it. */
static const struct glh_sum *along(const struct tracer *tracer, const struct glh_block *from,
                                   const struct glh_block *to, size_t variable)
{
    const struct glh_sum *value = variable_in(tracer, &tracer->exits[from->index], variable);
    const struct glh_sum *zero = from->loop == to->loop ? NULL : zero_on_leaving(tracer, from, to);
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
            return glh_sum_add(tracer->values, value, -known->times * term->times, zero);
    }
    return value;
}

/* The variable's value if it is the same on every edge of one direction into a block; or NULL. */
static const struct glh_sum *agreed(const struct tracer *tracer, const struct glh_block *block,
                                    size_t variable, bool backward)
{
    const struct glh_sum *common = NULL;
    GLH_EACH_POINTER (struct glh_block, previous, block->before) {
        if (is_latch(previous, block) != backward)
            continue;
        const struct glh_sum *value = along(tracer, previous, block, variable);
        if (common && value != common)
            return NULL;
        common = value;
    }
    return common;
}

static void add_condition(const struct tracer *tracer, struct glh_unknown *unknown,
                          const struct glh_block *block)
{
    if (tracer->exits[block->index].condition)
        g_ptr_array_add(unknown->conditions, (void *)tracer->exits[block->index].condition);
}

static void add_alternatives(const struct tracer *tracer, struct glh_unknown *unknown,
                             bool backward)
{
    bool is_chosen = !agreed(tracer, unknown->block, unknown->tag, backward);
    const struct glh_block *fork = NULL; /* where the ways to the block part */
    g_ptr_array_set_size(unknown->conditions, 0);
    GLH_EACH_POINTER (struct glh_block, previous, unknown->block->before) {
        if (is_latch(previous, unknown->block) != backward)
            continue;
        g_ptr_array_add(unknown->inputs,
                        (void *)along(tracer, previous, unknown->block, unknown->tag));
        while (fork && !glh_block_descends_from(previous, fork))
            fork = fork->before->pdata[0];
        fork = fork ?: previous;
        if (is_chosen)
            add_condition(tracer, unknown, previous);
    }
    if (is_chosen && fork)
        add_condition(tracer, unknown, fork);
}

static struct glh_unknown *unknown_at(const struct tracer *tracer, enum glh_unknown_kind kind,
                                      const struct glh_block *block, size_t variable)
{
    return glh_unknown(tracer->values, (struct glh_unknown){kind, variable, block});
}

static const struct glh_sum *on_entry(const struct tracer *tracer, const struct glh_block *block,
                                      size_t variable)
{
    const struct glh_sum *value =
        block->index ? agreed(tracer, block, variable, false) : tracer->initial[variable];
    if (value)
        return value;
    struct glh_unknown *choice = unknown_at(tracer, GLH_UNKNOWN_CHOICE, block, variable);
    g_ptr_array_set_size(choice->inputs, 0);
    add_alternatives(tracer, choice, false);
    return choice->value;
}

/* Notes the variables that two edges into a block may disagree on, or that an edge may change. */
static void find_unsettled(const struct tracer *tracer, const struct glh_block *block,
                           const struct state *state, bool *is_unsettled)
{
    memcpy(is_unsettled, tracer->carried[block->index], tracer->variable_count);
    GLH_EACH_POINTER (struct glh_block, previous, block->before) {
        const struct state *exit = &tracer->exits[previous->index];
        bool is_exit = zero_on_leaving(tracer, previous, block);
        for (size_t i = 0; !is_latch(previous, block) && i < tracer->variable_count; i++)
            is_unsettled[i] |= is_exit || exit->variables[i] != state->variables[i];
    }
}

static void run_block(struct tracer *tracer, const struct glh_block *block)
{
    struct state state = {0};
    if (block->index) /* The search came from the first of those before it. */
        state = tracer->exits[((struct glh_block *)block->before->pdata[0])->index];
    bool is_unsettled[MAX_VARIABLES];
    find_unsettled(tracer, block, &state, is_unsettled);
    for (size_t i = 0; i < tracer->variable_count; i++)
        if (is_unsettled[i])
            state.variables[i] = tracer->carried[block->index][i]
                                     ? unknown_at(tracer, GLH_UNKNOWN_CARRIED, block, i)->value
                                     : on_entry(tracer, block, i);
    for (uint32_t node = block->first; node < block->end; node++) {
        tracer->trace->sightings[node].block = block;
        run_node(tracer, &state, node);
    }
    tracer->exits[block->index] = state;
}

/* Returns whether the loop carries more than was supposed. */
static bool close_loop(struct tracer *tracer, const struct glh_block *header)
{
    bool found_more = false;
    for (size_t i = 0; i < tracer->variable_count; i++) {
        bool *is_carried = &tracer->carried[header->index][i];
        const struct glh_sum *first = on_entry(tracer, header, i);
        if (*is_carried) {
            struct glh_unknown *carried = unknown_at(tracer, GLH_UNKNOWN_CARRIED, header, i);
            g_ptr_array_set_size(carried->inputs, 0);
            g_ptr_array_add(carried->inputs, (void *)first);
            add_alternatives(tracer, carried, true);
        } else if (i != glh_convention.stack && agreed(tracer, header, i, true) != first) {
            found_more = *is_carried = true;
        }
    }
    return found_more;
}

static bool run_pass(struct tracer *tracer)
{
    bool found_more = false;
    GLH_EACH_POINTER (struct glh_block, block, tracer->trace->flow->blocks)
        run_block(tracer, block);
    GLH_EACH_POINTER (struct glh_loop, loop, tracer->trace->flow->loops)
        found_more |= close_loop(tracer, loop->header);
    return found_more;
}

struct glh_access_trace *glh_access_trace_new(struct glh_access_flow *flow)
{
    struct glh_access_trace *trace = g_new(struct glh_access_trace, 1);
    *trace = (struct glh_access_trace){flow, glh_sums_new(),
                                       g_new0(struct glh_sighting, flow->nodes->len),
                                       g_hash_table_new(NULL, NULL)};
    g_autoptr(GHashTable) cells = g_hash_table_new(NULL, NULL);
    g_autofree struct state *exits = g_new0(struct state, flow->blocks->len);
    g_autofree void *carried = g_new0(bool, flow->blocks->len *MAX_VARIABLES);
    struct tracer tracer = {trace, trace->values, cells, {0}, GLH_STEP_REGISTERS, exits, carried};
    for (uint32_t i = 0; i < GLH_STEP_REGISTERS; i++)
        tracer.initial[i] =
            glh_unknown(trace->values, (struct glh_unknown){GLH_UNKNOWN_ENTRY, i})->value;
    for (int pass = 0; pass < MAX_PASSES; pass++)
        if (!run_pass(&tracer))
            break;
    return trace;
}

void glh_access_trace_free(struct glh_access_trace *trace)
{
    glh_access_flow_free(trace->flow);
    glh_sums_free(trace->values);
    g_hash_table_unref(trace->answers);
    g_free(trace->sightings);
    g_free(trace);
}
