#include "report/symbols/flow/graph.h"

#include "util/each.h"

static void free_block(void *data)
{
    struct glh_basic_block *block = data;
    g_ptr_array_unref(block->before);
    g_ptr_array_unref(block->after);
    g_free(block);
}

static void start_block(struct glh_graph *graph, struct glh_basic_block **starting, uint32_t node)
{
    if (!node || starting[node])
        return;
    struct glh_basic_block *block = starting[node] = g_new0(struct glh_basic_block, 1);
    block->first = node;
    block->before = g_ptr_array_new();
    block->after = g_ptr_array_new();
    g_ptr_array_add(graph->all_blocks, block);
}

static bool ends_block(const struct glh_graph *graph, uint32_t index)
{
    const struct glh_graph_node *node = glh_node_at(graph, index);
    return node->next[0] != index + 1 || node->step->kind > GLH_STEP_CALL;
}

static GArray *successors_of(const struct glh_graph *graph, GHashTable *dispatches, uint32_t index)
{
    GArray *successors = g_array_new(false, false, sizeof(uint32_t));
    const GArray *targets = g_hash_table_lookup(dispatches, GUINT_TO_POINTER(index));
    if (targets)
        g_array_append_vals(successors, targets->data, targets->len);
    for (size_t i = 0; i < 2; i++)
        if (glh_node_at(graph, index)->next[i])
            g_array_append_val(successors, glh_node_at(graph, index)->next[i]);
    return successors;
}

static void cut_blocks(struct glh_graph *graph, GHashTable *dispatches)
{
    g_autofree struct glh_basic_block **starting =
        g_new0(struct glh_basic_block *, graph->nodes->len);
    start_block(graph, starting, 1);
    for (uint32_t i = 1; i < graph->nodes->len; i++) {
        if (!ends_block(graph, i))
            continue;
        g_autoptr(GArray) successors = successors_of(graph, dispatches, i);
        GLH_EACH (uint32_t, successor, successors)
            start_block(graph, starting, *successor);
    }
    GLH_EACH_POINTER (struct glh_basic_block, block, graph->all_blocks) {
        uint32_t last = block->first;
        while (!ends_block(graph, last) && !starting[last + 1])
            last++;
        block->end = last + 1;
        g_autoptr(GArray) successors = successors_of(graph, dispatches, last);
        GLH_EACH (uint32_t, successor, successors)
            g_ptr_array_add(block->after, starting[*successor]);
    }
}

static void search(struct glh_graph *graph, struct glh_basic_block *block, uint32_t *clock)
{
    block->entered = ++*clock;
    GLH_EACH_POINTER (struct glh_basic_block, next, block->after) {
        g_ptr_array_add(next->before, block);
        if (!next->entered)
            search(graph, next, clock);
    }
    block->left = ++*clock;
    g_ptr_array_add(graph->blocks, block);
}

bool glh_block_descends_from(const struct glh_basic_block *block,
                             const struct glh_basic_block *ancestor)
{
    return block->entered >= ancestor->entered && block->left <= ancestor->left;
}

/* Gives `loop` all that leads to `block` from its header. Inner loops are already known. */
static void gather_loop(struct glh_loop *loop, struct glh_basic_block *block)
{
    if (!glh_block_descends_from(block, loop->header))
        return;
    struct glh_loop *known = block->loop;
    while (known && known->outer)
        known = known->outer;
    if (known == loop)
        return;
    if (known) {
        known->outer = loop;
        block = known->header;
    } else {
        block->loop = loop;
    }
    GLH_EACH_POINTER (struct glh_basic_block, previous, block->before)
        gather_loop(loop, previous);
}

static void find_loop(struct glh_graph *graph, struct glh_basic_block *header)
{
    GLH_EACH_POINTER (struct glh_basic_block, latch, header->before) {
        if (!glh_block_descends_from(latch, header))
            continue;
        if (!header->loop) {
            header->loop = g_new0(struct glh_loop, 1);
            header->loop->header = header;
            g_ptr_array_add(graph->loops, header->loop);
        }
        gather_loop(header->loop, latch);
    }
}

static int latest_left_first(const void *left, const void *right)
{
    return GLH_ORDER((*(struct glh_basic_block *const *)right)->left,
                     (*(struct glh_basic_block *const *)left)->left);
}

struct glh_graph *glh_graph_new(glh_binary *binary, const struct glh_graph_request *request)
{
    struct glh_graph *graph = g_new0(struct glh_graph, 1);
    graph->machine = glh_binary_machine(binary);
    graph->inlines_callees = request->inlines_callees;
    graph->nodes = g_array_set_size(g_array_new(false, true, sizeof(struct glh_graph_node)), 1);
    graph->blocks = g_ptr_array_new();
    graph->all_blocks = g_ptr_array_new_with_free_func(free_block);
    graph->loops = g_ptr_array_new_with_free_func(g_free);
    graph->functions = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) dispatches =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    if (!glh_graph_splice(graph, binary, request, dispatches)) {
        glh_graph_free(graph);
        return NULL;
    }
    cut_blocks(graph, dispatches);
    uint32_t clock = 0;
    search(graph, graph->all_blocks->pdata[0], &clock);
    GLH_EACH_POINTER (struct glh_basic_block, block, graph->blocks)
        find_loop(graph, block);
    g_ptr_array_sort(graph->blocks, latest_left_first);
    for (uint32_t i = 0; i < graph->blocks->len; i++)
        ((struct glh_basic_block *)graph->blocks->pdata[i])->index = i;
    return graph;
}

void glh_graph_free(struct glh_graph *graph)
{
    g_array_unref(graph->nodes);
    g_ptr_array_unref(graph->blocks);
    g_ptr_array_unref(graph->all_blocks);
    g_ptr_array_unref(graph->loops);
    g_ptr_array_unref(graph->functions);
    g_free(graph);
}

bool glh_loop_holds(const struct glh_loop *loop, const struct glh_basic_block *block)
{
    const struct glh_loop *around = block->loop;
    while (around && around != loop)
        around = around->outer;
    return around == loop;
}
