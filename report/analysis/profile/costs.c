#include "report/analysis/profile/costs.h"

#include <math.h>

void glh_costs_add(struct glh_costs *sum, const struct glh_costs *more)
{
    sum->cost += more->cost;
    sum->variance += more->variance;
    sum->samples += more->samples;
    sum->reads += more->reads;
    sum->writes += more->writes;
    for (int level = 0; level < GLH_LEVEL_COUNT; level++) {
        sum->loads[level] += more->loads[level];
        sum->stores[level] += more->stores[level];
        sum->level_costs[level] += more->level_costs[level];
        sum->periods.loads[level] += more->periods.loads[level];
        sum->periods.stores[level] += more->periods.stores[level];
    }
    sum->periods.load_tlb_misses += more->periods.load_tlb_misses;
    sum->periods.store_tlb_misses += more->periods.store_tlb_misses;
    sum->periods.load_hitm += more->periods.load_hitm;
    sum->periods.store_hitm += more->periods.store_hitm;
    sum->load_tlb_misses += more->load_tlb_misses;
    sum->store_tlb_misses += more->store_tlb_misses;
    sum->hitm += more->hitm;
    sum->load_events += more->load_events;
    sum->load_cycles += more->load_cycles;
    sum->probes_in_cache += more->probes_in_cache;
    sum->probes_in_dram += more->probes_in_dram;
    sum->faulted_samples += more->faulted_samples;
    sum->faulted_cost += more->faulted_cost;
}

static void add_levels(struct glh_costs *sum, const struct glh_resolved_sample *sample,
                       uint64_t count)
{
    if (sample->access & GLH_READ) {
        sum->loads[sample->level] += count;
        sum->load_tlb_misses += sample->tlb_miss * count;
        sum->load_events += sample->events;
        sum->load_cycles += (double)sample->events * sample->latency;
    } else if (sample->access & GLH_WRITE) {
        sum->stores[sample->level] += count;
        sum->store_tlb_misses += sample->tlb_miss * count;
    }
    sum->hitm += sample->hitm * count;
}

static void add_period(struct glh_level_counts *sum, const struct glh_resolved_sample *sample)
{
    double period = sample->events;
    if (sample->access & GLH_READ) {
        sum->loads[sample->level] += period;
        sum->load_tlb_misses += sample->tlb_miss * period;
        sum->load_hitm += sample->hitm * period;
    } else if (sample->access & GLH_WRITE) {
        sum->stores[sample->level] += period;
        sum->store_tlb_misses += sample->tlb_miss * period;
        sum->store_hitm += sample->hitm * period;
    }
}

void glh_costs_add_sample(struct glh_costs *sum, enum glh_source source,
                          const struct glh_resolved_sample *sample)
{
    /* A simulation's levels are accesses, also where they have to be estimated. */
    uint64_t count = glh_source(source)->is_simulated ? (uint64_t)MIN(sample->events, 0x1p62F) : 1;
    sum->cost += sample->cost;
    sum->variance += sample->cost * sample->cost;
    sum->level_costs[sample->level] += sample->cost;
    sum->samples++;
    sum->reads += sample->access & GLH_READ ? count : 0;
    sum->writes += sample->access & GLH_WRITE ? count : 0;
    sum->probes_in_cache += sample->residency == GLH_IN_CACHE;
    sum->probes_in_dram += sample->residency == GLH_IN_DRAM;
    if (sample->access & GLH_FAULTED) {
        sum->faulted_samples++;
        sum->faulted_cost += sample->cost;
    }
    if (glh_source(source)->has_levels)
        add_levels(sum, sample, count);
    if (glh_source(source)->is_hardware)
        add_period(&sum->periods, sample);
}

static struct glh_level_counts unweighted_levels(const struct glh_costs *costs)
{
    struct glh_level_counts counts = {.load_tlb_misses = (double)costs->load_tlb_misses,
                                      .store_tlb_misses = (double)costs->store_tlb_misses,
                                      .load_hitm = (double)costs->hitm};
    for (enum glh_level level = 0; level < GLH_LEVEL_COUNT; level++) {
        counts.loads[level] = (double)costs->loads[level];
        counts.stores[level] = (double)costs->stores[level];
    }
    return counts;
}

struct glh_level_counts glh_weighted_levels(const struct glh_costs *costs,
                                            const struct glh_costs *whole)
{
    double load_periods = glh_level_sum(whole->periods.loads);
    double store_periods = glh_level_sum(whole->periods.stores);
    if (load_periods + store_periods == 0)
        return unweighted_levels(costs);
    struct glh_level_counts samples = unweighted_levels(whole), counts = costs->periods;
    double per_load = glh_ratio(load_periods, glh_level_sum(samples.loads));
    double per_store = glh_ratio(store_periods, glh_level_sum(samples.stores));
    for (enum glh_level level = 0; level < GLH_LEVEL_COUNT; level++) {
        counts.loads[level] = glh_ratio(counts.loads[level], per_load);
        counts.stores[level] = glh_ratio(counts.stores[level], per_store);
    }
    counts.load_tlb_misses = glh_ratio(counts.load_tlb_misses, per_load);
    counts.load_hitm = glh_ratio(counts.load_hitm, per_load);
    counts.store_tlb_misses = glh_ratio(counts.store_tlb_misses, per_store);
    counts.store_hitm = glh_ratio(counts.store_hitm, per_store);
    return counts;
}

double glh_level_count(const struct glh_costs *costs, enum glh_source source, enum glh_level level)
{
    if (glh_source(source)->is_simulated)
        return (double)(costs->loads[level] + costs->stores[level]);
    return glh_weighted_levels(costs, costs).loads[level];
}

/* Wilson's interval, with the variance of a ratio in place of the binomial one, since samples
 * differ in weight. Unlike the plain interval it is not 0 for a share of 0 or 1. */
double glh_margin(double cost, double variance, double total, double total_variance)
{
    if (total <= 0 || total_variance <= 0)
        return 0;
    const double z = 1.96;
    double share = cost / total, rest = MAX(total_variance - variance, 0);
    double spread = ((1 - share) * (1 - share) * variance + share * share * rest) / total / total;
    double effective_samples = total / total_variance * total;
    double pull = z / (2 * effective_samples);
    return z * sqrt(spread + pull * pull) / (1 + z * z / effective_samples);
}

void glh_costs_finish(struct glh_costs *costs, const glh_profile *profile)
{
    const struct glh_costs *total = &profile->total;
    costs->share = glh_ratio(costs->cost, total->cost);
    costs->margin = glh_margin(costs->cost, costs->variance, total->cost, total->variance);
    costs->mean_latency = glh_ratio(costs->load_cycles, costs->load_events);
}
