/* What lies behind an address that has no stride. */
#pragma once
#include "report/symbols/loops/strides.h"

/* `is_chased`: the address depends on what the previous iteration loaded. */
enum glh_chase glh_chase_kind(struct glh_dataflow *flow, const struct glh_sum *address,
                              const struct glh_loop *loop, bool is_chased);

/* As `start_unit` in struct glh_access_shape. */
int64_t glh_start_unit(struct glh_dataflow *flow, const struct glh_sum *address,
                       const struct glh_loop *loop);

/* Whether a value comes from a load whichever way the branches go. */
bool glh_always_comes_from(const struct glh_sum *value, const struct glh_unknown *load);
