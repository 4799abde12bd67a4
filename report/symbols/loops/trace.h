/* Runs a flow's steps on unknowns, to learn every address as a sum of them. */
#pragma once
#include "report/symbols/loops/sums.h"

/* What a node saw. */
struct glh_sighting {
    const struct glh_block *block;   /* NULL if the node cannot be reached */
    const struct glh_sum *address;   /* of its memory operand, or NULL */
    const struct glh_sum *condition; /* of a branch: the difference that was last compared */
    const struct glh_sum *arguments[GLH_STEP_ARGUMENTS]; /* of a call that was not followed */
};

struct glh_access_trace {
    struct glh_access_flow *flow;
    glh_sums *values;
    struct glh_sighting *sightings; /* by node */
    GHashTable *answers;            /* kept by access_motion.c */
};

/* Takes over the flow. */
struct glh_access_trace *glh_access_trace_new(struct glh_access_flow *flow);
void glh_access_trace_free(struct glh_access_trace *trace);
