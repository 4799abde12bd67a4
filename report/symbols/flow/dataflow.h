/* Symbolic execution of a graph: every address and value as a sum of unknowns. Both the access
 * patterns and the names of heap blocks are read from it. */
#pragma once
#include "report/symbols/flow/sums.h"

struct glh_node_values {
    const struct glh_basic_block *block; /* NULL if the node cannot be reached */
    const struct glh_sum *address;       /* of its memory operand, or NULL */
    const struct glh_sum *condition;     /* of a branch: the difference that was last compared */
    const struct glh_sum *arguments[GLH_STEP_ARGUMENTS]; /* of a call that was not inlined */
    /* The words that it moves or stores; for a call or a return, the result registers. */
    const struct glh_sum *outputs[GLH_STEP_RESULTS];
};

struct glh_dataflow {
    struct glh_graph *graph;
    glh_sums *values;
    struct glh_node_values *nodes; /* parallel to the graph's */
    GHashTable *memo;              /* for the analyses that read it */
};

/* The registers and memory just before a node. */
typedef struct glh_flow_state glh_flow_state;
const struct glh_sum *glh_state_register(const glh_flow_state *state, uint8_t reg);
const struct glh_sum *glh_state_memory(const glh_flow_state *state, const struct glh_sum *address);

typedef void glh_flow_visitor(struct glh_dataflow *flow, uint32_t node, const glh_flow_state *state,
                              void *data);

/* Takes over the graph. `visit`, which may be NULL, sees each node that can be reached, once. */
struct glh_dataflow *glh_dataflow_new(struct glh_graph *graph, glh_flow_visitor *visit, void *data);
void glh_dataflow_free(struct glh_dataflow *flow);

/* A register's value as the outermost function starts. */
const struct glh_sum *glh_entry_value(struct glh_dataflow *flow, uint8_t reg);

bool glh_is_in_frame(const struct glh_dataflow *flow, const struct glh_sum *address);

/* Whether an unknown is the result of one of the GLH_OPERATION_*. */
static inline bool glh_is_operation(const struct glh_unknown *unknown, unsigned operation)
{
    return unknown->kind == GLH_UNKNOWN_OTHER && unknown->tag == operation * GLH_STEP_OUTPUTS;
}
