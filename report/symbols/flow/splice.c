/* Joins functions into one graph, as if the compiler had inlined them. Unoptimised C++ calls a
 * function for every subscript, and a loop's body often lies in a function of its own. */
#include "report/symbols/flow/graph.h"

#include "report/symbols/flow/callee.h"
#include "util/each.h"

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
    struct glh_graph *graph;
    glh_binary *binary;
    GHashTable *decoded; /* a function's start -> its steps */
    GHashTable *dispatches;
    uint32_t node_limit;
};

static const struct glh_step dispatch_step = {.kind = GLH_STEP_JUMP};

static const GArray *steps_of(struct splicer *splicer, const struct glh_function_code *code)
{
    GArray *steps = g_hash_table_lookup(splicer->decoded, GSIZE_TO_POINTER(code->start));
    if (!steps) {
        steps = glh_steps_of(splicer->binary, code);
        g_hash_table_insert(splicer->decoded, GSIZE_TO_POINTER(code->start), steps);
        g_ptr_array_add(splicer->graph->functions, steps);
    }
    return steps;
}

uint32_t glh_graph_find(const struct glh_graph *graph, uint32_t low, uint32_t high,
                        uint64_t address)
{
    uint32_t end = high;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        const struct glh_step *step = glh_node_at(graph, middle)->step;
        if (step->address + step->length <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low < end && glh_node_at(graph, low)->step->address <= address ? low : 0;
}

static uint32_t node_at(const struct glh_graph *graph, const struct copy *copy, uint64_t address)
{
    return glh_graph_find(graph, copy->first, copy->dispatch, address);
}

static bool falls_through(const struct glh_step *step)
{
    return step->kind <= GLH_STEP_BRANCH;
}

/* Jump tables are not read: their targets are taken to be the code that nothing else leads to. */
static GArray *orphans_of(const struct glh_graph *graph, const struct copy *copy)
{
    g_autofree bool *is_target = g_new0(bool, copy->dispatch - copy->first + 1);
    for (uint32_t i = copy->first; i < copy->dispatch; i++)
        if (glh_node_at(graph, i)->next[1])
            is_target[glh_node_at(graph, i)->next[1] - copy->first] = true;
    GArray *orphans = g_array_new(false, false, sizeof(uint32_t));
    bool is_reached = true;
    for (uint32_t i = copy->first; i < copy->dispatch; i++) {
        const struct glh_step *step = glh_node_at(graph, i)->step;
        is_reached |= is_target[i - copy->first];
        if (step->kind == GLH_STEP_NOTHING)
            continue;
        if (!is_reached)
            g_array_append_val(orphans, i);
        is_reached = glh_node_at(graph, i)->next[0] == i + 1;
    }
    return orphans;
}

static void link_nodes(struct splicer *splicer, const struct copy *copy, uint32_t return_to)
{
    bool dispatches = false;
    for (uint32_t i = copy->first; i < copy->dispatch; i++) {
        struct glh_graph_node *node = glh_node_at(splicer->graph, i);
        const struct glh_step *step = node->step;
        if (falls_through(step) && i + 1 < copy->dispatch &&
            (step->kind != GLH_STEP_CALL || glh_call_returns(splicer->binary, step)))
            node->next[0] = i + 1;
        if (step->kind == GLH_STEP_BRANCH || (step->kind == GLH_STEP_JUMP && !glh_step_slot(step)))
            node->next[1] =
                step->constant ? node_at(splicer->graph, copy, step->constant) : copy->dispatch;
        if (step->kind == GLH_STEP_RETURN || (step->kind == GLH_STEP_JUMP && !node->next[1]))
            node->next[0] = return_to;
        node->is_recursive = step->kind == GLH_STEP_CALL && (uint64_t)step->constant == copy->start;
        dispatches |= node->next[1] == copy->dispatch;
    }
    if (!dispatches)
        return;
    GArray *orphans = orphans_of(splicer->graph, copy);
    if (orphans->len == 0) /* a tail call through a pointer */
        glh_node_at(splicer->graph, copy->dispatch)->next[0] = return_to;
    g_hash_table_insert(splicer->dispatches, GUINT_TO_POINTER(copy->dispatch), orphans);
}

/* `call` is the caller's node, or 0. */
static struct copy add_copy(struct splicer *splicer, const struct glh_function_code *code,
                            const struct copy *caller, uint32_t call)
{
    GArray *nodes = splicer->graph->nodes;
    struct copy copy = {.start = code->start, .first = nodes->len, .caller = caller};
    copy.depth = caller ? caller->depth + 1 : 0;
    struct glh_graph_node node = {.function_start = copy.first};
    GLH_EACH (struct glh_step, step, steps_of(splicer, code)) {
        node.step = step;
        g_array_append_val(nodes, node);
    }
    copy.dispatch = nodes->len;
    node.step = &dispatch_step;
    g_array_append_val(nodes, node);

    struct glh_graph_node *calling = glh_node_at(splicer->graph, call);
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
    GLH_EACH (struct glh_step, step, steps)
        if (step->kind == GLH_STEP_RETURN)
            return false;
    return true;
}

static void add_callees(struct splicer *splicer, const struct copy *copy, uint64_t most_bytes,
                        bool only_in_loops)
{
    uint32_t loop_start = UINT32_MAX;
    for (uint32_t i = copy->dispatch; i-- > copy->first;) {
        const struct glh_graph_node *node = glh_node_at(splicer->graph, i);
        uint64_t target = node->step->constant;
        if (node->next[1] && node->next[1] <= i)
            loop_start = MIN(loop_start, node->next[1]);
        if (node->step->kind != GLH_STEP_CALL || node->enters_callee || !target ||
            (only_in_loops && i < loop_start))
            continue;
        struct glh_function_code code;
        if (splicer->graph->nodes->len > splicer->node_limit || copy->depth >= MAX_DEPTH ||
            is_running(copy, target) || !glh_binary_function(splicer->binary, target, &code) ||
            code.start != target || code.end - code.start > most_bytes ||
            is_stub(steps_of(splicer, &code)))
            continue;
        struct copy callee = add_copy(splicer, &code, copy, i);
        add_callees(splicer, &callee, MAX_ACCESSOR_BYTES, false);
    }
}

static bool calls(const struct glh_step *step, uint64_t start)
{
    return step->kind == GLH_STEP_CALL && (!step->constant || (uint64_t)step->constant == start);
}

bool glh_graph_splice(struct glh_graph *graph, glh_binary *binary,
                      const struct glh_graph_request *request, GHashTable *dispatches)
{
    g_autoptr(GHashTable) decoded = g_hash_table_new(NULL, NULL);
    struct splicer splicer = {graph, binary, decoded, dispatches};
    struct copy copies[GLH_GRAPH_CALLERS + 1];
    size_t callers = request->caller_count;
    uint32_t call = 0;
    for (size_t i = 0; i <= callers; i++) {
        uint64_t address = i < callers ? request->callers[callers - 1 - i] : request->instruction;
        struct glh_function_code code;
        if (!glh_binary_function(binary, address, &code) ||
            code.end - code.start > (callers ? MAX_CALLER_BYTES : MAX_FUNCTION_BYTES) ||
            (call && !calls(glh_node_at(graph, call)->step, code.start)))
            return false;
        copies[i] = add_copy(&splicer, &code, i ? &copies[i - 1] : NULL, call);
        call = node_at(graph, &copies[i], address);
        if (!call)
            return false;
    }
    graph->innermost = copies[callers].first;
    splicer.node_limit = graph->nodes->len + MAX_ADDED_NODES;
    for (size_t i = callers + 1; request->inlines_callees && i-- > 0;)
        add_callees(&splicer, &copies[i], MAX_CALLEE_BYTES, i == 0);
    return true;
}
