/* What each source of samples measures. Code outside the sampler and the importers tests these
 * flags, and never which source it has. */
#pragma once
#include <stdbool.h>

#include "format/recording.h"

struct glh_source_traits {
    const char *name;    /* in --source and in recordings */
    const char *unit;    /* of a cost */
    const char *measure; /* what a share is a part of */
    const char *heading; /* of a column of costs */
    const char *callgrind_event, *callgrind_meaning, *pprof_type;

    bool is_time;       /* a period is nanoseconds of user time, and a cost is seconds */
    bool counts_faults; /* a sample is a page fault, which says nothing of the caches */
    bool has_levels;    /* a sample has a cache level, and costs its period times its latency */
    bool is_hardware;   /* those are measured, and loads and stores are sampled apart */
    bool is_simulated;  /* those are modelled */
    bool times_hits;    /* every sample is a load of at least one cycle, unless it says otherwise */
    bool has_probes;    /* the library times probes, to tell cache from DRAM */
    bool shows_sharing; /* two threads' samples on one line are evidence, even with no HITM */
};

const struct glh_source_traits *glh_source(enum glh_source source);

static inline const char *glh_source_name(enum glh_source source)
{
    return glh_source(source)->name;
}
