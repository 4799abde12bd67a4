/* Each change has caches and a core of its own, which see every access of the program at the
 * address that it would have after the change. Needs no libc. */
#pragma once
#include "sim/count/simulator.h"
#include "sim/whatif/mapping.h"

/* A row of GLH_TABLE_WHATIF. */
struct glh_trial_totals {
    uint64_t levels[GLH_SIM_LEVELS], tlb_misses, ticks, faults, mapped;
};

struct glh_trial {
    struct glh_trial_totals totals;
    struct glh_trial_totals mark; /* see glh_trial_mark */
    struct glh_timing *timing;
    struct glh_new_space space;
    struct glh_hierarchy caches;
};

struct glh_trial *glh_trial_new(const struct glh_geometry *geometry,
                                const struct glh_latencies *machine);

/* An access of the program, as the extents that it has become. */
void glh_trial_access(struct glh_trial *trial, const struct glh_extent *extents, size_t count,
                      bool is_timed);

/* The same, and quicker, for one extent. */
static inline void glh_trial_single_access(struct glh_trial *trial, struct glh_extent access,
                                           bool is_timed)
{
    struct glh_hierarchy *caches = &trial->caches;
    if (!is_timed &&
        glh_hierarchy_try_hit(caches, access.first, access.last, caches->l1.layout.line_shift,
                              caches->tlb.layout.line_shift, &caches->clock))
        trial->totals.levels[GLH_SIM_L1]++;
    else
        glh_trial_access(trial, &access, 1, is_timed);
}

/* The time counts `weight` times. */
void glh_trial_run(struct glh_trial *trial, const struct glh_code_path *path,
                   uint64_t wrong_guesses, uint64_t weight);

/* Brings the totals up to date, and remembers them. It first takes back what has been spared since
 * the last mark. */
void glh_trial_mark(struct glh_trial *trial, enum glh_spared spared);
