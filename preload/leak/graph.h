/* The live heap blocks, and what the pointers to them make of each. Nothing here recurses. */
#pragma once
#include "format/leaks.h"
#include "preload/heap/contexts.h"
#include "preload/leak/maps.h"

struct glh_heap_graph {
    const struct glh_maps *maps;
    struct glh_spans blocks; /* sorted */
    uint8_t *kinds;          /* enum glh_leak_kind: all start as lost */
    uint32_t *holders;       /* of those indirectly lost: the lost block that leads to it */

    /* Private. */
    struct glh_sparse cells;
    uint32_t *pending;
    size_t pending_count;
    uint32_t leader;
};

/* Takes the blocks from the block map. False without memory. */
bool glh_graph_build(struct glh_heap_graph *graph, const struct glh_maps *maps);

/* NULL for a block that a forked child has inherited. */
const struct glh_context *glh_graph_context(const struct glh_heap_graph *graph, size_t block);

/* The words of this memory are pointers that the program can reach. */
void glh_graph_add_root(struct glh_heap_graph *graph, struct glh_span span);

/* The same for glibc's data, where its allocator keeps the addresses of free chunks. */
void glh_graph_add_libc_root(struct glh_heap_graph *graph, struct glh_span span);

/* The block that holds this address, if any, is in use. */
void glh_graph_keep(struct glh_heap_graph *graph, uintptr_t address);

/* That block and those that it points to are no leak, but keep nothing else alive. */
void glh_graph_excuse(struct glh_heap_graph *graph, uintptr_t address);

/* After the roots and before any excuse: finds the reachable and the possibly lost. */
void glh_graph_follow(struct glh_heap_graph *graph);

/* Last: tells the indirectly lost from the lost. */
void glh_graph_find_holders(struct glh_heap_graph *graph);
