/* How a traced value changes from one iteration to the next. */
#pragma once
#include "report/symbols/flow/dataflow.h"
#include "report/symbols/loops/shape.h"

/* The value with each variable that a loop steps evenly put in terms of that loop's iteration, so
 * that two pointers into one array differ by a constant. */
const struct glh_sum *glh_closed_form(struct glh_dataflow *flow, const struct glh_sum *value);

/* What an iteration adds to a value, or NULL if that is not always the same. */
const struct glh_sum *glh_stride(struct glh_dataflow *flow, const struct glh_sum *value,
                                 const struct glh_loop *loop);

/* A loop's number of iterations, or 0 if that is no constant. */
uint64_t glh_trip_count(struct glh_dataflow *flow, const struct glh_loop *loop);

/* For an address that has no stride. Sets `*least_step` if it moves unevenly. */
enum glh_stride_kind glh_irregular_stride(struct glh_dataflow *flow, const struct glh_sum *address,
                                          const struct glh_loop *loop, int64_t *least_step);

/* The nearest load, different in each iteration, from which a value is computed; or NULL. */
const struct glh_unknown *glh_nearest_load(struct glh_dataflow *flow, const struct glh_sum *value,
                                           const struct glh_loop *loop);
