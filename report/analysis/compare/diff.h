/* What changed between two profiles, object by object. */
#pragma once
#include "report/analysis/profile/profile.h"

/* Misses are counted by the simulator and estimated by pebs and ibs; other sources have none. */
enum glh_quantity {
    GLH_DIFF_COST,
    GLH_DIFF_L1_MISSES,
    GLH_DIFF_DRAM, /* accesses that missed every cache */
    GLH_DIFF_ALLOCATIONS,
    GLH_DIFF_PEAK_BYTES,
    GLH_DIFF_QUANTITIES
};

struct glh_change {
    const glh_object *old, *new; /* one is NULL if only the other run has it; both for the total */
    double before[GLH_DIFF_QUANTITIES], after[GLH_DIFF_QUANTITIES];
    double noise[GLH_DIFF_QUANTITIES]; /* the change that sampling alone may make; 0 if exact */
};

static inline double glh_change_in(const struct glh_change *change, enum glh_quantity quantity)
{
    return change->after[quantity] - change->before[quantity];
}

/* Whether a quantity changed by more than its noise. */
bool glh_changed(const struct glh_change *change, enum glh_quantity quantity);

static inline const glh_object *glh_change_object(const struct glh_change *change)
{
    return change->new ? change->new : change->old;
}

typedef struct glh_diff {
    const glh_profile *old, *new; /* borrowed */
    struct glh_change total;
    GArray *changes; /* struct glh_change, for each object: real changes first, the largest first */
} glh_diff;

/* Fails if the two are from different sources or cache geometries. */
glh_diff *glh_diff_new(const glh_profile *old, const glh_profile *new, GError **error);
void glh_diff_free(glh_diff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_diff, glh_diff_free)

/* Whether the source has this quantity. */
bool glh_diff_has(const glh_diff *diff, enum glh_quantity quantity);

enum glh_verdict {
    GLH_GATE_PASSED,
    GLH_GATE_UNSURE, /* the cost rose by more than the limit, but by no more than the noise */
    GLH_GATE_FAILED,
};

enum glh_verdict glh_diff_verdict(const glh_diff *diff, double limit_percent);

/* A new array of the changes (struct glh_change *) that account for most of a rise in the cost. */
GPtrArray *glh_diff_culprits(const glh_diff *diff);

/* A new array with, for each of `old`'s objects by index, the same object in `new` or NULL. It goes
 * by names, files and functions, since lines move. */
const glh_object **glh_match_objects(const glh_profile *old, const glh_profile *new);
