/* The flow of control through a function, with its callees spliced in: blocks and loops. */
#pragma once
#include "report/symbols/loops/access.h"
#include "report/symbols/loops/steps.h"

/* A step in one copy of its function. */
struct glh_node {
    const struct glh_access_step *step;
    uint32_t function_start; /* the node at which this copy starts */
    uint32_t next[2];        /* nodes; 0 for none */
    bool enters_callee;      /* a call that is spliced in */
    bool is_recursive;       /* a call to the function that it lies in */
};

struct glh_loop {
    struct glh_block *header;
    struct glh_loop *outer;
};

struct glh_block {
    uint32_t first, end;       /* nodes */
    GPtrArray *before, *after; /* struct glh_block; `before` has only those that can be reached */
    struct glh_loop *loop;     /* the innermost, or NULL */
    uint32_t index;            /* in the flow's blocks */
    uint32_t entered, left;    /* by the depth-first search; 0 if it cannot be reached */
};

struct glh_access_flow {
    GArray *nodes;      /* struct glh_node; the first is unused */
    GPtrArray *blocks;  /* struct glh_block, each after those that lead to it, but round a loop */
    uint32_t innermost; /* the node at which the function of the path's instruction starts */
    GPtrArray *all_blocks, *loops, *functions;
};

/* From the outermost of the path's first `callers` callers. NULL if the code is not there or is too
 * large, or if a caller does not call the next function. */
struct glh_access_flow *glh_access_flow_new(glh_binary *binary, const struct glh_access_path *path,
                                            size_t callers);
void glh_access_flow_free(struct glh_access_flow *flow);

/* Lays out `nodes`, and fills `dispatches` with a list of targets for each node that stands for a
 * copy's computed jumps. Called by glh_access_flow_new. */
bool glh_access_flow_splice(struct glh_access_flow *flow, glh_binary *binary,
                            const struct glh_access_path *path, size_t callers,
                            GHashTable *dispatches);

static inline struct glh_node *glh_flow_node(const struct glh_access_flow *flow, uint32_t index)
{
    return &g_array_index(flow->nodes, struct glh_node, index);
}

/* In the depth-first search, which came to a block from the first of those before it. */
bool glh_block_descends_from(const struct glh_block *block, const struct glh_block *ancestor);

/* Every block lies in the NULL loop. */
bool glh_loop_holds(const struct glh_loop *loop, const struct glh_block *block);
