#include "report/symbols/naming/function.h"

#include "report/symbols/dwarf/lines.h"

enum { MOST_CACHED_NODES = 100000 };

/* A binding, while the dataflow is visited. */
struct cursor {
    struct glh_binding *binding;
    struct glh_scope *scope;
    const struct glh_sum *base; /* of its slot, when it was last evaluated */
    uint32_t node;
};

/* The commonest value of a register: that of the function's body, past its prologue. */
struct vote {
    const struct glh_sum *leader;
    size_t lead;
};

struct binder {
    struct glh_function *function;
    GArray *cursors;
    GArray *active; /* the indexes of those that cover some of the current block */
    struct vote stack, frame;
};

static const struct glh_sum *plus(struct glh_dataflow *flow, const struct glh_sum *value,
                                  int64_t constant)
{
    return constant ? glh_sum_add(flow->values, value, 1, glh_sum_constant(flow->values, constant))
                    : value;
}

static const struct glh_sum *terms_of(const struct glh_function *function,
                                      const struct glh_sum *value)
{
    return plus(function->flow, value, (int64_t)(0 - (uint64_t)value->constant));
}

static void add_holder(struct glh_function *function, struct glh_holder holder)
{
    if (!holder.value->count && !holder.value->constant)
        return;
    void *terms = (void *)terms_of(function, holder.value);
    GArray *indexes = g_hash_table_lookup(function->by_terms, terms);
    size_t index = function->holders->len;
    if (!indexes) {
        indexes = g_array_new(false, false, sizeof index);
        g_hash_table_insert(function->by_terms, terms, indexes);
    }
    g_array_append_val(indexes, index);
    g_array_append_val(function->holders, holder);
}

static const struct glh_sum *base_of(struct glh_dataflow *flow, const glh_flow_state *state,
                                     const struct glh_binding *binding)
{
    const struct glh_machine *machine = flow->graph->machine;
    uint8_t base = binding->slot.base;
    if (base == GLH_CFA)
        return plus(flow, glh_entry_value(flow, machine->stack), machine->return_address_bytes);
    if (base == GLH_ABSOLUTE)
        return glh_sum_constant(flow->values, 0);
    return binding->storage == GLH_AS_ARGUMENT ? glh_entry_value(flow, base)
                                               : glh_state_register(state, base);
}

static void evaluate(struct glh_function *function, struct cursor *cursor, uint32_t node,
                     const glh_flow_state *state)
{
    struct glh_binding *binding = cursor->binding;
    bool is_fixed = binding->slot.base > GLH_NO_REGISTER || binding->storage == GLH_AS_ARGUMENT;
    if (is_fixed && cursor->base && binding->storage != GLH_BY_POINTER)
        return;
    const struct glh_sum *base = base_of(function->flow, state, binding);
    if (binding->storage == GLH_BY_POINTER)
        base = glh_state_memory(state, plus(function->flow, base, binding->slot.offset));
    /* clang lets a location in the result register run on past a call. */
    bool is_stale = cursor->node == node - 1 && cursor->base &&
                    glh_function_step(function, node - 1)->kind == GLH_STEP_CALL;
    bool is_known = base == cursor->base;
    cursor->base = base;
    cursor->node = node;
    if (is_known || (is_stale && binding->storage == GLH_AS_VALUE))
        return;
    struct glh_holder holder = {
        binding->storage == GLH_BY_POINTER ? base
                                           : plus(function->flow, base, binding->slot.offset),
        binding,
        cursor->scope,
        (int64_t)binding->piece_offset,
        node,
        binding->storage == GLH_IN_MEMORY || binding->storage == GLH_BY_POINTER};
    /* A word that was spilled, or that gcc finds in the member that it was just stored to. */
    bool is_copy = binding->storage == GLH_IN_MEMORY && binding->range.start &&
                   binding->bytes == sizeof(uint64_t);
    if (!is_copy || glh_is_frame_address(function, holder.value))
        add_holder(function, holder);
    if (is_copy) {
        holder.value = glh_state_memory(state, holder.value);
        holder.is_address = false;
        add_holder(function, holder);
    }
}

static void cast_vote(struct vote *vote, const struct glh_sum *value)
{
    vote->leader = vote->lead ? vote->leader : value;
    vote->lead += value == vote->leader ? 1 : -1;
}

/* Such a location is right only once the prologue has set the register up. */
static bool is_fixed_in_frame(const struct glh_machine *machine, const struct glh_binding *binding)
{
    return !binding->range.start && binding->storage == GLH_IN_MEMORY &&
           (binding->slot.base == machine->stack ||
            (binding->slot.base == machine->frame && binding->slot.offset));
}

static void bind_frame(struct binder *binder)
{
    struct glh_function *function = binder->function;
    const struct glh_machine *machine = function->flow->graph->machine;
    GLH_EACH (struct cursor, cursor, binder->cursors) {
        struct glh_binding *binding = cursor->binding;
        const struct vote *base =
            binding->slot.base == machine->stack ? &binder->stack : &binder->frame;
        if (is_fixed_in_frame(machine, binding))
            add_holder(function,
                       (struct glh_holder){plus(function->flow, base->leader, binding->slot.offset),
                                           binding, cursor->scope, (int64_t)binding->piece_offset,
                                           1, true});
    }
}

static void find_active(struct binder *binder, const struct glh_basic_block *block)
{
    uint64_t start = glh_function_step(binder->function, block->first)->address;
    uint64_t last = glh_function_step(binder->function, block->end - 1)->address;
    g_array_set_size(binder->active, 0);
    for (size_t i = 0; i < binder->cursors->len; i++) {
        const struct glh_binding *binding =
            g_array_index(binder->cursors, struct cursor, i).binding;
        if (binding->range.start <= last && binding->range.end > start &&
            !is_fixed_in_frame(binder->function->flow->graph->machine, binding))
            g_array_append_val(binder->active, i);
    }
}

static void visit(struct glh_dataflow *flow, uint32_t node, const glh_flow_state *state, void *data)
{
    struct binder *binder = data;
    struct glh_function *function = binder->function;
    function->flow = flow;
    cast_vote(&binder->stack, glh_state_register(state, flow->graph->machine->stack));
    cast_vote(&binder->frame, glh_state_register(state, flow->graph->machine->frame));
    if (node == flow->nodes[node].block->first)
        find_active(binder, flow->nodes[node].block);
    uint64_t address = glh_function_step(function, node)->address;
    if (node > 1 && glh_function_step(function, node - 1)->address == address)
        return;
    struct glh_scope *scope = glh_scope_at(function->binary, address);
    GLH_EACH (size_t, index, binder->active) {
        struct cursor *cursor = &g_array_index(binder->cursors, struct cursor, *index);
        /* A location with no range of its own holds in its scope. */
        bool is_in_scope = cursor->binding->range.start ||
                           cursor->binding->slot.base > GLH_NO_REGISTER ||
                           glh_scope_within(scope, cursor->scope);
        if (is_in_scope && glh_interval_holds(cursor->binding->range, address))
            evaluate(function, cursor, node, state);
    }
}

static void gather_bindings(struct binder *binder, const struct glh_graph *graph)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (uint32_t node = 1; node + 1 < graph->nodes->len; node++) {
        struct glh_scope *scope =
            glh_scope_at(binder->function->binary, glh_node_at(graph, node)->step->address);
        for (; scope && g_hash_table_add(seen, scope); scope = scope->parent)
            GLH_EACH (struct glh_binding, binding, glh_scope_bindings(scope)) {
                struct cursor cursor = {binding, scope};
                if (binding->storage != GLH_AS_ALIAS && binding->slot.base != GLH_NO_REGISTER)
                    g_array_append_val(binder->cursors, cursor);
            }
    }
}

bool glh_holder_is_live(const struct glh_function *function, const struct glh_holder *holder,
                        uint32_t node, const struct glh_scope *also)
{
    uint64_t address = glh_function_step(function, node)->address;
    struct glh_live live = {holder->binding, holder->scope};
    return glh_interval_holds(holder->binding->range, address) &&
           (glh_scope_within(also, holder->scope) ||
            glh_scope_within(glh_scope_at(function->binary, address), holder->scope)) &&
           !glh_is_declared_later(function->binary, address, &live);
}

/* Unoptimised code keeps its variables in the frame, so each store there gives one a value. */
static void hold_stored(struct glh_function *function, const struct glh_store *store)
{
    const GArray *indexes = glh_function_holders(function, store->address);
    for (size_t i = 0, count = indexes ? indexes->len : 0; i < count; i++) {
        struct glh_holder holder =
            g_array_index(function->holders, struct glh_holder, g_array_index(indexes, size_t, i));
        uint64_t offset = (uint64_t)store->address->constant - (uint64_t)holder.value->constant;
        if (holder.is_address && offset < holder.binding->bytes &&
            glh_holder_is_live(function, &holder, store->node, NULL))
            add_holder(function, (struct glh_holder){store->value, holder.binding, holder.scope,
                                                     holder.offset + (int64_t)offset, store->node});
    }
}

bool glh_leaves_variable(const struct glh_function *function, const struct glh_sum *start,
                         int64_t offset)
{
    const GArray *indexes = glh_function_holders(function, start);
    bool leaves = false;
    if (!indexes || !glh_is_frame_address(function, start))
        return false;
    GLH_EACH (size_t, index, indexes) {
        const struct glh_holder *holder =
            &g_array_index(function->holders, struct glh_holder, *index);
        uint64_t first = holder->value->constant, bytes = holder->binding->bytes;
        if (!holder->is_address || start->constant - first >= bytes)
            continue;
        if (start->constant - first + offset < bytes)
            return false;
        leaves = true;
    }
    return leaves;
}

/* The compiler may have merged the stores of two branches into one, with a choice of the address or
 * of its offset. */
static void add_store(struct glh_function *function, struct glh_store store)
{
    enum { MOST_BRANCHES = 3 };
    glh_sums *sums = function->flow->values;
    const struct glh_sum *address = store.address;
    bool has_chosen_offset = false;
    GLH_EACH_TERM(term, address)
    {
        const struct glh_unknown *merge = term->unknown;
        size_t count = merge->kind == GLH_UNKNOWN_CHOICE               ? merge->inputs->len
                       : glh_is_operation(merge, GLH_OPERATION_SELECT) ? MIN(merge->inputs->len, 2)
                                                                       : 0;
        bool is_offset = count && address->count > 1;
        for (size_t i = 0; i < count; i++)
            is_offset &= !((const struct glh_sum *)merge->inputs->pdata[i])->count;
        if (count > MOST_BRANCHES || !(is_offset || glh_sum_base(address)))
            continue;
        has_chosen_offset |= is_offset;
        store.is_one_of |= count > 0;
        const struct glh_sum *rest = glh_sum_add(sums, address, -term->times, merge->value);
        for (size_t i = 0; i < count; i++) {
            struct glh_store branch = {
                glh_sum_add(sums, rest, term->times, merge->inputs->pdata[i]), store.value,
                store.node, true};
            if (!glh_leaves_variable(function, merge->inputs->pdata[i], address->constant))
                g_array_append_val(function->stores, branch);
        }
    }
    if (!has_chosen_offset)
        g_array_append_val(function->stores, store);
}

static void gather_stores(struct glh_function *function)
{
    struct glh_dataflow *flow = function->flow;
    for (uint32_t node = 1; node < flow->graph->nodes->len; node++) {
        const struct glh_step *step = glh_function_step(function, node);
        for (size_t word = 0; word < GLH_STEP_RESULTS; word++) {
            struct glh_store store = {flow->nodes[node].address, flow->nodes[node].outputs[word],
                                      node};
            if (!store.value || step->kind > GLH_STEP_MOVE_PAIR ||
                step->outputs[word].kind != GLH_OPERAND_MEMORY ||
                step->memory.bytes < sizeof(uint64_t) || !store.value->count)
                continue;
            store.address = plus(flow, store.address, (int64_t)(word * sizeof(uint64_t)));
            add_store(function, store);
            if (glh_is_frame_address(function, store.address))
                hold_stored(function, &store);
        }
    }
}

static struct glh_function *read_function(glh_binary *binary, uint64_t start)
{
    struct glh_graph *graph = glh_graph_new(binary, &(struct glh_graph_request){start});
    if (!graph)
        return NULL;
    struct glh_function *function = g_new(struct glh_function, 1);
    *function = (struct glh_function){
        binary,
        NULL,
        glh_scope_at(binary, start),
        g_array_new(false, false, sizeof(struct glh_holder)),
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        g_array_new(false, false, sizeof(struct glh_store))};
    while (function->scope && function->scope->parent)
        function->scope = function->scope->parent;
    g_autoptr(GArray) cursors = g_array_new(false, false, sizeof(struct cursor));
    g_autoptr(GArray) active = g_array_new(false, false, sizeof(size_t));
    struct binder binder = {function, cursors, active};
    if (function->scope)
        gather_bindings(&binder, graph);
    function->flow = glh_dataflow_new(graph, cursors->len ? visit : NULL, &binder);
    bind_frame(&binder);
    gather_stores(function);
    return function;
}

static void free_function(void *pointer)
{
    struct glh_function *function = pointer;
    if (!function)
        return;
    glh_dataflow_free(function->flow);
    g_array_unref(function->holders);
    g_hash_table_unref(function->by_terms);
    g_array_unref(function->stores);
    g_free(function);
}

static size_t *cached_nodes(glh_binary *binary)
{
    GHashTable *table = glh_binary_cache(binary, "size of the dataflows", g_free);
    if (!g_hash_table_size(table))
        g_hash_table_insert(table, NULL, g_new0(size_t, 1));
    return g_hash_table_lookup(table, NULL);
}

struct glh_function *glh_function_at(glh_binary *binary, uint64_t address)
{
    struct glh_function_code code;
    if (!glh_binary_function(binary, address, &code))
        return NULL;
    GHashTable *functions = glh_binary_cache(binary, "dataflows", free_function);
    struct glh_function *function = NULL;
    if (!g_hash_table_lookup_extended(functions, GSIZE_TO_POINTER(code.start), NULL,
                                      (void **)&function)) {
        function = read_function(binary, code.start);
        g_hash_table_insert(functions, GSIZE_TO_POINTER(code.start), function);
        *cached_nodes(binary) += function ? function->flow->graph->nodes->len : 0;
    }
    return function;
}

void glh_functions_trim(glh_binary *binary)
{
    if (*cached_nodes(binary) <= MOST_CACHED_NODES)
        return;
    g_hash_table_remove_all(glh_binary_cache(binary, "dataflows", free_function));
    *cached_nodes(binary) = 0;
}

uint32_t glh_function_node(const struct glh_function *function, uint64_t address)
{
    const struct glh_graph *graph = function ? function->flow->graph : NULL;
    uint32_t node = graph ? glh_graph_find(graph, 1, graph->nodes->len - 1, address) : 0;
    return node && function->flow->nodes[node].block ? node : 0;
}

uint64_t glh_function_order(const struct glh_function *function, uint32_t node)
{
    return (uint64_t)function->flow->nodes[node].block->index << 32 | node;
}

const GArray *glh_function_holders(const struct glh_function *function, const struct glh_sum *value)
{
    return g_hash_table_lookup(function->by_terms, terms_of(function, value));
}

int glh_function_argument(const struct glh_function *function, const struct glh_sum *value)
{
    const struct glh_unknown *base = value ? glh_sum_base(value) : NULL;
    for (int i = 0; base && base->kind == GLH_UNKNOWN_ENTRY && i < GLH_STEP_ARGUMENTS; i++)
        if (function->flow->graph->machine->arguments[i] == base->tag)
            return i;
    return -1;
}

Dwarf_Die *glh_callee_die(glh_binary *binary, const struct glh_step *step)
{
    struct glh_scope *callee = step->constant ? glh_scope_at(binary, step->constant) : NULL;
    while (callee && callee->parent)
        callee = callee->parent;
    return callee ? &callee->die : NULL;
}
