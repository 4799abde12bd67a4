/* The heap over time. */
#pragma once
#include "report/analysis/profile/profile.h"

/* A new array of the profile's struct glh_snapshot, by time, and among them the peak if it lies in
 * the window. The first one with the most live bytes is the highest point. Use it only while the
 * profile lives. */
GArray *glh_heap_series(const glh_profile *profile);

/* The index of that highest point in a series that is not empty. */
guint glh_heap_series_top(const GArray *series);

/* A new array of struct glh_holding, largest first: each object's bytes at the heap's peak. */
GArray *glh_heap_at_peak(const glh_profile *profile);

struct glh_growth {
    const glh_object *object;
    uint64_t most_bytes;
    double bytes_per_hour; /* late in the run; 0 if the snapshots cannot tell */
};

/* A new array of struct glh_growth, largest first. An object grows if its low marks keep rising, or
 * if it never shrank and still rose in the later half. The run's tear-down is ignored. Of an object
 * that too few snapshots hold it asks only that it have many blocks, and none freed. */
GArray *glh_heap_growth(const glh_profile *profile);
