/* How a traced value changes as a loop turns. */
#pragma once
#include "report/symbols/loops/trace.h"

/* The value with each variable that a loop steps evenly put in terms of that loop's turn, so that
 * two pointers into one array differ by a constant. */
const struct glh_sum *glh_settle(struct glh_access_trace *trace, const struct glh_sum *value);

/* What a turn adds to a value, or NULL if that is not always the same. */
const struct glh_sum *glh_stride(struct glh_access_trace *trace, const struct glh_sum *value,
                                 const struct glh_loop *loop);

/* How often a loop turns, or 0 if that is no constant. */
uint64_t glh_turns(struct glh_access_trace *trace, const struct glh_loop *loop);

/* For an address that has no stride. Sets `*least_step` if it moves unevenly. */
enum glh_motion glh_irregular_motion(struct glh_access_trace *trace, const struct glh_sum *address,
                                     const struct glh_loop *loop, int64_t *least_step);

/* The nearest load, different in each turn, from which a value is computed; or NULL. */
const struct glh_unknown *glh_nearest_load(struct glh_access_trace *trace,
                                           const struct glh_sum *value,
                                           const struct glh_loop *loop);
