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
    GLH_DIFF_LIVE_BYTES,        /* at the end */
    GLH_DIFF_OBJECT_QUANTITIES, /* the rest are known only in total, for whole measured runs */
    GLH_DIFF_CPU_TIME = GLH_DIFF_OBJECT_QUANTITIES,
    GLH_DIFF_KERNEL_TIME,
    GLH_DIFF_QUANTITIES
};

/* These are of the whole run, whatever the window. */
static inline bool glh_is_of_heap(enum glh_quantity quantity)
{
    return quantity >= GLH_DIFF_ALLOCATIONS && quantity <= GLH_DIFF_LIVE_BYTES;
}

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

/* Whether both runs have this quantity. */
bool glh_diff_has(const glh_diff *diff, enum glh_quantity quantity);

/* A new array with, for each of `old`'s objects by index, the same object in `new` or NULL. It goes
 * by names, files and functions, since lines move. */
const glh_object **glh_match_objects(const glh_profile *old, const glh_profile *new);
