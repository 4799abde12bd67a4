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

/* The levels to show. The hardware's samples are evenly spaced in time, and so stand for very
 * different numbers of accesses. Each is weighted by its period here, on a scale on which the loads
 * and the stores of `whole` add up to their numbers of samples. A simulation's are its accesses. */
struct glh_level_counts glh_weighted_levels(const struct glh_costs *costs,
                                            const struct glh_costs *whole);

static inline double glh_level_sum(const double counts[GLH_LEVEL_COUNT])
{
    double sum = 0;
    for (enum glh_level level = 0; level < GLH_LEVEL_COUNT; level++)
        sum += counts[level];
    return sum;
}

/* What JSON's `levels` holds: a simulation's loads and stores, and the hardware's loads. */
double glh_level_count(const struct glh_costs *costs, enum glh_source source, enum glh_level level);
