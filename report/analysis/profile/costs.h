/* The arithmetic of struct glh_costs. */
#pragma once
#include "report/analysis/profile/profile.h"

void glh_costs_add(struct glh_costs *sum, const struct glh_costs *more);

/* `sample` has its cost and events. */
void glh_costs_add_sample(struct glh_costs *sum, enum glh_source source,
                          const struct glh_resolved_sample *sample);

/* Works out the share, its margin and the mean latency, once the profile's total is known. */
void glh_costs_finish(struct glh_costs *costs, const glh_profile *profile);

/* Half the 95% confidence interval of cost / total, given the variances of both. */
double glh_margin(double cost, double variance, double total, double total_variance);

/* Of a simulation. */
static inline uint64_t glh_access_count(const struct glh_costs *costs)
{
    uint64_t count = 0;
    for (enum glh_level level = 0; level < GLH_LEVEL_COUNT; level++)
        count += costs->loads[level] + costs->stores[level];
    return count;
}

/* What JSON's `levels` holds: a simulation's loads and stores, and the hardware's loads. */
static inline uint64_t glh_level_count(const struct glh_costs *costs, enum glh_source source,
                                       enum glh_level level)
{
    return costs->loads[level] + (glh_source(source)->is_simulated ? costs->stores[level] : 0);
}
