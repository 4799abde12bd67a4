/* An object's call stacks as they are shown: those that read the same, line for line, are one. */
#pragma once
#include "report/analysis/profile/profile.h"

struct glh_shown_stack {
    const struct glh_location *leaf; /* the access; NULL for an allocation */
    const struct glh_stack *stack;
    double cost;
    uint64_t allocations, bytes, live_bytes, bytes_at_peak;
};

/* A new array of struct glh_shown_stack, costliest first. */
GArray *glh_allocation_stacks(const glh_object *object);

/* A new array that has such an array of accesses for each of `objects`. */
GPtrArray *glh_access_stacks(const glh_profile *profile, const GPtrArray *objects);

/* Keeps the first `most`, and after them the `most_heavy` that lead in bytes at the peak, in bytes
 * at the end, and in allocations: a stack can fill the heap at no cost. */
void glh_keep_notable_stacks(GArray *stacks, guint most, guint most_heavy);
