/* Turns a ring's records into samples. */
#pragma once
#include "sampler/perf/source.h"

struct glh_record_reading {
    struct glh_record_origin origin;
    struct glh_perf_losses losses;
};

/* Counts the record's losses. True if it is a sample to keep, which points into the record and into
 * the origin's state. */
bool glh_read_record(struct glh_record_reading *reading, const struct perf_event_header *record,
                     struct glh_raw_sample *sample);
