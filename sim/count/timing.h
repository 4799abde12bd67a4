/* The time that a program takes on one set of caches. */
#pragma once
#include "sim/count/counts.h"
#include "sim/model/pipeline.h"

enum { GLH_MAX_PATH_ACCESSES = 1024 };

struct glh_timing {
    struct glh_pipeline pipeline;
    struct glh_far_cache *l3;
    uint64_t ticks, faults;  /* so far */
    struct glh_counts pages; /* a bit for each that has been touched */
    size_t count;            /* of the accesses that wait for their path */
    struct glh_timed_access accesses[GLH_MAX_PATH_ACCESSES];
};

/* Borrows both. */
struct glh_timing *glh_timing_new(const struct glh_latencies *machine,
                                  struct glh_hierarchy *caches);

/* Call for each miss of the TLB, timed or not. The first touch of a page is a fault,
 * unless faults are given no time. */
void glh_timing_note_page(struct glh_timing *timing, uint64_t address);

static inline void glh_timing_add(struct glh_timing *timing, uint64_t address,
                                  struct glh_outcome outcome)
{
    timing->accesses[timing->count++ % GLH_MAX_PATH_ACCESSES] =
        (struct glh_timed_access){address, outcome};
}

/* Times the accesses that were added since the last path. An access that a guard skipped leaves
 * too few, and the last then stand in as hits. The path stands for `weight` like it. */
struct glh_other_time glh_timing_run(struct glh_timing *timing, const struct glh_code_path *path,
                                     uint64_t wrong_guesses, uint64_t weight);
