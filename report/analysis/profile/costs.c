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
    }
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
