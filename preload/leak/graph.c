#include "preload/leak/graph.h"

#include "preload/core/state.h"
#include "preload/leak/interior.h"
#include "preload/leak/memory.h"

enum { CHUNK_ALIGNMENT = 16 };

#define NO_BLOCK UINT32_MAX

/* The blocks that start in one cell. */
struct cell {
    uint32_t first, count;
};

static bool count_block(struct glh_live_block block, void *count)
{
    (void)block;
    return ++*(size_t *)count;
}

static bool add_block(struct glh_live_block block, void *blocks)
{
    glh_spans_add(blocks, block.start, block.start + block.bytes);
    return true;
}

static void index_cells(struct glh_heap_graph *graph)
{
    for (uint32_t i = 0; i < graph->blocks.count && !glh_scan_lacks_memory; i++) {
        struct cell *cell =
            glh_sparse_make(&graph->cells, GLH_CELL_SHIFT,
                            graph->blocks.items[i].start >> GLH_CELL_SHIFT, sizeof *cell);
        if (!cell)
            glh_scan_lacks_memory = true;
        else if (!cell->count++)
            cell->first = i;
    }
}

bool glh_graph_build(struct glh_heap_graph *graph, const struct glh_maps *maps)
{
    size_t count = 1;
    *graph = (struct glh_heap_graph){.maps = maps};
    glh_blocks_visit(&glh_process.heap, count_block, &count);
    glh_spans_reserve(&graph->blocks, count);
    glh_blocks_visit(&glh_process.heap, add_block, &graph->blocks);
    count = graph->blocks.count;
    graph->pending = glh_spans_sort(&graph->blocks);
    graph->kinds = glh_scan_allocate(count);
    if (glh_scan_lacks_memory || count >= NO_BLOCK)
        return false;
    graph->holders = graph->pending + count;
    index_cells(graph);
    return !glh_scan_lacks_memory;
}

const struct glh_context *glh_graph_context(const struct glh_heap_graph *graph, size_t block)
{
    const struct glh_context *context = glh_context_with_id(
        glh_blocks_find(&glh_process.heap, graph->blocks.items[block].start).context);
    return context && context->made_in == glh_process.generation ? context : NULL;
}

/* Neighbours tend to be of one size, so a guess costs one cache miss where bisection costs four. */
GLH_INLINE size_t rank_in_cell(const struct glh_span *blocks, const struct cell *cell,
                               uintptr_t address)
{
    size_t rank = cell->first + address % GLH_CELL * cell->count / GLH_CELL;
    while (rank > cell->first && blocks[rank - 1].start > address)
        rank--;
    while (rank < cell->first + cell->count && blocks[rank].start <= address)
        rank++;
    return rank;
}

/* A block of no bytes holds its start. */
GLH_INLINE uint32_t block_at(const struct glh_heap_graph *graph, uintptr_t address)
{
    const struct glh_span *blocks = graph->blocks.items;
    size_t count = graph->blocks.count;
    if (!count || address < blocks[0].start || address > blocks[count - 1].end)
        return NO_BLOCK;
    const struct cell *cell =
        glh_sparse_find(&graph->cells, address >> GLH_CELL_SHIFT, sizeof *cell);
    size_t rank = cell && cell->count ? rank_in_cell(blocks, cell, address)
                                      : glh_spans_rank(blocks, count, address);
    const struct glh_span *block = &blocks[rank - 1];
    return address < block->end || address == block->start ? (uint32_t)rank - 1 : NO_BLOCK;
}

static void take_up(struct glh_heap_graph *graph, uint32_t block, enum glh_leak_kind kind)
{
    graph->kinds[block] = kind;
    graph->pending[graph->pending_count++] = block;
}

static void scan_pending(struct glh_heap_graph *graph, glh_word_visitor *visit)
{
    while (graph->pending_count)
        glh_visit_block_words(graph->blocks.items[graph->pending[--graph->pending_count]], visit,
                              graph);
}

/* A block that is possibly lost is scanned later, once it is sure to stay so. */
static void from_reachable(uintptr_t address, const uintptr_t *words, size_t count, void *context)
{
    (void)address;
    struct glh_heap_graph *graph = context;
    for (const uintptr_t *word = words; word < words + count; word++) {
        uintptr_t pointer = *word;
        uint32_t block = block_at(graph, pointer);
        if (block == NO_BLOCK || graph->kinds[block] == GLH_LEAK_REACHABLE)
            continue;
        struct glh_span span = graph->blocks.items[block];
        if (pointer == span.start || glh_stands_for_block(pointer, span, &graph->maps->code))
            take_up(graph, block, GLH_LEAK_REACHABLE);
        else
            graph->kinds[block] = GLH_LEAK_POSSIBLE;
    }
}

/* The free chunk at the end of glibc's first heap. Its size is its second word. */
static bool is_top_chunk(const struct glh_heap_graph *graph, uintptr_t chunk)
{
    struct glh_span heap = graph->maps->heap;
    return glh_span_holds(heap, chunk) &&
           heap.end - chunk - (glh_peek(chunk + GLH_WORD) & -(uintptr_t)CHUNK_ALIGNMENT) <
               glh_page_bytes();
}

/* A chunk's header begins in the last word of the block before it. And after the pointer to the top
 * chunk comes one to where a chunk was last split, which may be anywhere by now. */
static void from_libc(uintptr_t address, const uintptr_t *words, size_t count, void *context)
{
    const struct glh_heap_graph *graph = context;
    for (const uintptr_t *word = words; word < words + count; word++, address += GLH_WORD) {
        uint32_t block = block_at(graph, *word);
        if (block == NO_BLOCK || is_top_chunk(graph, glh_peek(address - GLH_WORD)))
            continue;
        struct glh_span span = graph->blocks.items[block];
        if (*word == span.start || *word % CHUNK_ALIGNMENT || span.end - *word > GLH_WORD)
            from_reachable(address, word, 1, context);
    }
}

static void from_possible(uintptr_t address, const uintptr_t *words, size_t count, void *context)
{
    (void)address;
    struct glh_heap_graph *graph = context;
    for (const uintptr_t *word = words; word < words + count; word++) {
        uint32_t block = block_at(graph, *word);
        if (block != NO_BLOCK && graph->kinds[block] == GLH_LEAK_LOST)
            take_up(graph, block, GLH_LEAK_POSSIBLE);
    }
}

static void from_excused(uintptr_t address, const uintptr_t *words, size_t count, void *context)
{
    (void)address;
    struct glh_heap_graph *graph = context;
    for (const uintptr_t *word = words; word < words + count; word++) {
        uint32_t block = block_at(graph, *word);
        if (block != NO_BLOCK)
            graph->kinds[block] = GLH_LEAK_REACHABLE;
    }
}

/* Leaders are taken in order of address, so a lost block below this one has led already. */
static void from_lost(uintptr_t address, const uintptr_t *words, size_t count, void *context)
{
    (void)address;
    struct glh_heap_graph *graph = context;
    for (const uintptr_t *word = words; word < words + count; word++) {
        uint32_t block = block_at(graph, *word);
        if (block == NO_BLOCK || block == graph->leader || graph->kinds[block] != GLH_LEAK_LOST)
            continue;
        graph->holders[block] = graph->leader;
        if (block < graph->leader)
            graph->kinds[block] = GLH_LEAK_INDIRECT;
        else
            take_up(graph, block, GLH_LEAK_INDIRECT);
    }
}

void glh_graph_add_root(struct glh_heap_graph *graph, struct glh_span span)
{
    glh_visit_mapped_words(span, from_reachable, graph);
}

void glh_graph_add_libc_root(struct glh_heap_graph *graph, struct glh_span span)
{
    glh_visit_mapped_words(span, from_libc, graph);
}

void glh_graph_keep(struct glh_heap_graph *graph, uintptr_t address)
{
    uint32_t block = block_at(graph, address);
    if (block != NO_BLOCK && graph->kinds[block] != GLH_LEAK_REACHABLE)
        take_up(graph, block, GLH_LEAK_REACHABLE);
}

void glh_graph_excuse(struct glh_heap_graph *graph, uintptr_t address)
{
    uint32_t block = block_at(graph, address);
    if (block == NO_BLOCK)
        return;
    graph->kinds[block] = GLH_LEAK_REACHABLE;
    glh_visit_block_words(graph->blocks.items[block], from_excused, graph);
}

void glh_graph_follow(struct glh_heap_graph *graph)
{
    scan_pending(graph, from_reachable);
    for (uint32_t block = 0; block < graph->blocks.count; block++)
        if (graph->kinds[block] == GLH_LEAK_POSSIBLE)
            take_up(graph, block, GLH_LEAK_POSSIBLE);
    scan_pending(graph, from_possible);
}

/* A leader that a later one reached is itself held. Shortening the chain keeps this linear. */
static void find_last_holder(struct glh_heap_graph *graph, uint32_t block)
{
    uint32_t last = block;
    while (graph->kinds[last] == GLH_LEAK_INDIRECT)
        last = graph->holders[last];
    while (block != last) {
        uint32_t next = graph->holders[block];
        graph->holders[block] = last;
        block = next;
    }
}

void glh_graph_find_holders(struct glh_heap_graph *graph)
{
    for (graph->leader = 0; graph->leader < graph->blocks.count; graph->leader++) {
        if (graph->kinds[graph->leader] != GLH_LEAK_LOST)
            continue;
        take_up(graph, graph->leader, GLH_LEAK_LOST);
        scan_pending(graph, from_lost);
    }
    for (uint32_t block = 0; block < graph->blocks.count; block++)
        find_last_holder(graph, block);
}
