/* The control-flow graph of a function, with its callers and callees inlined: blocks and loops. */
#pragma once
#include "report/symbols/binary/machine.h"

enum { GLH_GRAPH_CALLERS = 3 };

/* A step in one copy of its function. */
struct glh_graph_node {
    const struct glh_step *step;
    uint32_t function_start; /* the node at which this copy starts */
    uint32_t next[2];        /* nodes; 0 for none */
    bool enters_callee;      /* a call that is spliced in */
    bool is_recursive;       /* a call to the function that it lies in */
};

struct glh_loop {
    struct glh_basic_block *header;
    struct glh_loop *outer;
};

struct glh_basic_block {
    uint32_t first, end; /* nodes */
    GPtrArray *before,
        *after;            /* struct glh_basic_block; `before` has only those that can be reached */
    struct glh_loop *loop; /* the innermost, or NULL */
    uint32_t index;        /* in the flow's blocks */
    uint32_t entered, left; /* by the depth-first search; 0 if it cannot be reached */
};

struct glh_graph {
    const struct glh_machine *machine;
    bool inlines_callees;
    GArray *nodes; /* struct glh_graph_node; the first is unused */
    GPtrArray
        *blocks; /* struct glh_basic_block, each after those that lead to it, but round a loop */
    uint32_t innermost; /* the node at which the innermost function starts */
    GPtrArray *all_blocks, *loops, *functions;
};

/* An instruction, and the last byte of each of the calls that led to it, innermost first. */
struct glh_graph_request {
    uint64_t instruction;
    const uint64_t *callers;
    size_t caller_count;
    bool inlines_callees; /* the short ones */
};

/* From the outermost caller. NULL if the code is not there or is too large, or if a caller does not
 * call the next function. */
struct glh_graph *glh_graph_new(glh_binary *binary, const struct glh_graph_request *request);
void glh_graph_free(struct glh_graph *graph);

/* Lays out `nodes`, and fills `dispatches` with a list of targets for each node that stands for a
 * copy's computed jumps. Called by glh_graph_new. */
bool glh_graph_splice(struct glh_graph *graph, glh_binary *binary,
                      const struct glh_graph_request *request, GHashTable *dispatches);

/* The first node from `low` and before `high` of the instruction that holds an address, or 0. */
uint32_t glh_graph_find(const struct glh_graph *graph, uint32_t low, uint32_t high,
                        uint64_t address);

static inline struct glh_graph_node *glh_node_at(const struct glh_graph *graph, uint32_t index)
{
    return &g_array_index(graph->nodes, struct glh_graph_node, index);
}

/* In the depth-first search, which came to a block from the first of those before it. */
bool glh_block_descends_from(const struct glh_basic_block *block,
                             const struct glh_basic_block *ancestor);

/* Every block lies in the NULL loop. */
bool glh_loop_holds(const struct glh_loop *loop, const struct glh_basic_block *block);
