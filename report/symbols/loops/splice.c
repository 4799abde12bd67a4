/* Joins functions into one graph, as if the compiler had inlined them. Unoptimised C++ calls a
 * function for every subscript, and a loop's body often lies in a function of its own. */
#include "report/symbols/loops/flow.h"

enum { MAX_FUNCTION_BYTES = 1 << 17, MAX_CALLER_BYTES = 1 << 14, MAX_CALLEE_BYTES = 1 << 11 };
enum { MAX_ACCESSOR_BYTES = 192, MAX_ADDED_NODES = 1500, MAX_DEPTH = 8 };

/* One copy of a function. Its last node is where its computed jumps go. */
struct copy {
    uint64_t start;
    uint32_t first, dispatch;
    const struct copy *caller;
    unsigned depth;
};

struct splicer {
    struct glh_access_flow *flow;
    glh_binary *binary;
    GHashTable *decoded; /* a function's start -> its steps */
    GHashTable *dispatches;
    uint32_t node_limit;
};

static const struct glh_access_step dispatch_step = {.kind = GLH_STEP_JUMP};

static const GArray *steps_of(struct splicer *splicer, const struct glh_function_code *code)
{
    GArray *steps = g_hash_table_lookup(splicer->decoded, GSIZE_TO_POINTER(code->start));
    if (!steps) {
        steps = glh_steps_decode(code);
        g_hash_table_insert(splicer->decoded, GSIZE_TO_POINTER(code->start), steps);
        g_ptr_array_add(splicer->flow->functions, steps);
    }
    return steps;
}

/* The first node of the instruction that holds an address, or 0. */
static uint32_t node_at(const struct glh_access_flow *flow, const struct copy *copy,
                        uint64_t address)
{
    uint32_t low = copy->first, high = copy->dispatch;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        const struct glh_access_step *step = glh_flow_node(flow, middle)->step;
        if (step->address + step->length <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low < copy->dispatch && glh_flow_node(flow, low)->step->address <= address ? low : 0;
}

static bool falls_through(const struct glh_access_step *step)
{
    return step->kind <= GLH_STEP_BRANCH;
}

/* Jump tables are not read: their targets are taken to be the code that nothing else leads to. */
static GArray *orphans_of(const struct glh_access_flow *flow, const struct copy *copy)
{
    g_autofree bool *is_target = g_new0(bool, copy->dispatch - copy->first + 1);
    for (uint32_t i = copy->first; i < copy->dispatch; i++)
        if (glh_flow_node(flow, i)->next[1])
            is_target[glh_flow_node(flow, i)->next[1] - copy->first] = true;
    GArray *orphans = g_array_new(false, false, sizeof(uint32_t));
    bool is_reached = true;
    for (uint32_t i = copy->first; i < copy->dispatch; i++) {
        const struct glh_access_step *step = glh_flow_node(flow, i)->step;
        is_reached |= is_target[i - copy->first];
        if (step->kind == GLH_STEP_NOTHING)
            continue;
        if (!is_reached)
            g_array_append_val(orphans, i);
        is_reached = falls_through(step);
    }
    return orphans;
}

static void link_nodes(struct splicer *splicer, const struct copy *copy, uint32_t return_to)
{
    bool dispatches = false;
    for (uint32_t i = copy->first; i < copy->dispatch; i++) {
        struct glh_node *node = glh_flow_node(splicer->flow, i);
        const struct glh_access_step *step = node->step;
        if (falls_through(step) && i + 1 < copy->dispatch)
            node->next[0] = i + 1;
        if (step->kind == GLH_STEP_BRANCH || step->kind == GLH_STEP_JUMP)
            node->next[1] =
                step->constant ? node_at(splicer->flow, copy, step->constant) : copy->dispatch;
        if (step->kind == GLH_STEP_RETURN || (step->kind == GLH_STEP_JUMP && !node->next[1]))
            node->next[0] = return_to;
        node->is_recursive = step->kind == GLH_STEP_CALL && (uint64_t)step->constant == copy->start;
        dispatches |= node->next[1] == copy->dispatch;
    }
    if (!dispatches)
        return;
    GArray *orphans = orphans_of(splicer->flow, copy);
    if (orphans->len == 0) /* a tail call through a pointer */
        glh_flow_node(splicer->flow, copy->dispatch)->next[0] = return_to;
    g_hash_table_insert(splicer->dispatches, GUINT_TO_POINTER(copy->dispatch), orphans);
}

/* `call` is the caller's node, or 0. */
static struct copy add_copy(struct splicer *splicer, const struct glh_function_code *code,
                            const struct copy *caller, uint32_t call)
{
    GArray *nodes = splicer->flow->nodes;
    struct copy copy = {.start = code->start, .first = nodes->len, .caller = caller};
    copy.depth = caller ? caller->depth + 1 : 0;
    struct glh_node node = {.function_start = copy.first};
    GLH_EACH (struct glh_access_step, step, steps_of(splicer, code)) {
        node.step = step;
        g_array_append_val(nodes, node);
    }
    copy.dispatch = nodes->len;
    node.step = &dispatch_step;
    g_array_append_val(nodes, node);

    struct glh_node *calling = glh_flow_node(splicer->flow, call);
    link_nodes(splicer, &copy, calling->next[0]);
    if (call) {
        calling->next[0] = copy.first;
        calling->enters_callee = true;
    }
    return copy;
}

static bool is_running(const struct copy *copy, uint64_t start)
{
    return copy && (copy->start == start || is_running(copy->caller, start));
}

/* A stub that leaves at once for another binary says less than the call to it does. */
static bool is_stub(const GArray *steps)
{
    GLH_EACH (struct glh_access_step, step, steps)
        if (step->kind == GLH_STEP_RETURN)
            return false;
    return true;
}

static void add_callees(struct splicer *splicer, const struct copy *copy, uint64_t most_bytes,
                        bool only_in_loops)
{
    uint32_t loop_start = UINT32_MAX;
    for (uint32_t i = copy->dispatch; i-- > copy->first;) {
        const struct glh_node *node = glh_flow_node(splicer->flow, i);
        uint64_t target = node->step->constant;
        if (node->next[1] && node->next[1] <= i)
            loop_start = MIN(loop_start, node->next[1]);
        if (node->step->kind != GLH_STEP_CALL || node->enters_callee || !target ||
            (only_in_loops && i < loop_start))
            continue;
        struct glh_function_code code;
        if (splicer->flow->nodes->len > splicer->node_limit || copy->depth >= MAX_DEPTH ||
            is_running(copy, target) || !glh_binary_function(splicer->binary, target, &code) ||
            code.start != target || code.end - code.start > most_bytes ||
            is_stub(steps_of(splicer, &code)))
            continue;
        struct copy callee = add_copy(splicer, &code, copy, i);
        add_callees(splicer, &callee, MAX_ACCESSOR_BYTES, false);
    }
}

static bool calls(const struct glh_access_step *step, uint64_t start)
{
    return step->kind == GLH_STEP_CALL && (!step->constant || (uint64_t)step->constant == start);
}

bool glh_access_flow_splice(struct glh_access_flow *flow, glh_binary *binary,
                            const struct glh_access_path *path, size_t callers,
                            GHashTable *dispatches)
{
    g_autoptr(GHashTable) decoded = g_hash_table_new(NULL, NULL);
    struct splicer splicer = {flow, binary, decoded, dispatches};
    struct copy copies[GLH_ACCESS_CALLERS + 1];
    uint32_t call = 0;
    for (size_t i = 0; i <= callers; i++) {
        uint64_t address = i < callers ? path->callers[callers - 1 - i] : path->instruction;
        struct glh_function_code code;
        if (!glh_binary_function(binary, address, &code) ||
            code.end - code.start > (callers ? MAX_CALLER_BYTES : MAX_FUNCTION_BYTES) ||
            (call && !calls(glh_flow_node(flow, call)->step, code.start)))
            return false;
        copies[i] = add_copy(&splicer, &code, i ? &copies[i - 1] : NULL, call);
        call = node_at(flow, &copies[i], address);
        if (!call)
            return false;
    }
    flow->innermost = copies[callers].first;
    splicer.node_limit = flow->nodes->len + MAX_ADDED_NODES;
    for (size_t i = callers + 1; i-- > 0;)
        add_callees(&splicer, &copies[i], MAX_CALLEE_BYTES, i == 0);
    return true;
}
