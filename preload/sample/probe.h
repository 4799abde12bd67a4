/* Tells cache from DRAM without a PMU, by timing a load from a line that was sampled a while ago.
 */
#pragma once
#include "format/recording.h"
#include "preload/core/base.h"

struct glh_probe_history {
    uint64_t count;
    uint64_t unlisted_ns; /* of CPU time since the last entry */
    long preemptions;     /* as of the last entry */
    struct glh_probe_entry {
        uintptr_t address;
        uint64_t object;
    } entries[256];
};

/* Sets the residency and latency of a resolved timer sample, if its object has an old address. */
void glh_probe(struct glh_probe_history *history, struct glh_sample *sample);
