/* Why an object's measured share differs from its simulated one. */
#include "report/analysis/compare/comparison.h"

#include "report/analysis/advice/usage.h"
#include "report/analysis/profile/costs.h"
#include "report/analysis/sim/simulation.h"

struct evidence {
    const glh_object *measured;
    const struct glh_use *use; /* its costliest loop, or NULL */
    enum glh_pattern pattern;
    uint64_t stride;
    const char *pattern_text;
    /* Parts from 0 to 1. */
    double modelled_misses, modelled_dram; /* of the simulated cost */
    double missing_stores;                 /* of the simulated misses */
    double tlb_misses, dram_accesses;      /* of the simulated accesses */
    double measured_dram;                  /* of the probes or the loads; negative if too few */
    double faulted, locked;                /* of the measured cost */
};

static double measured_dram(const struct glh_costs *costs)
{
    struct glh_level_counts counts = glh_weighted_levels(costs, costs);
    double far = (double)costs->probes_in_dram + counts.loads[GLH_LEVEL_DRAM];
    double all =
        (double)(costs->probes_in_dram + costs->probes_in_cache) + glh_level_sum(counts.loads);
    return all >= 10 ? far / all : -1;
}

static double locked_part(const glh_object *object)
{
    double locked = 0, all = 0;
    GLH_EACH_POINTER (const struct glh_resolved_sample, sample, object->samples) {
        locked += sample->access & GLH_LOCKED ? sample->cost : 0;
        all += sample->cost;
    }
    return glh_ratio(locked, all);
}

static struct evidence evidence_on(const struct glh_compared *row)
{
    const glh_object *measured = row->measured.object, *simulated = row->simulated.object;
    const struct glh_costs *model = &simulated->costs;
    double accesses = (double)glh_access_count(model), misses = 0, store_misses = 0;
    for (enum glh_level level = GLH_LEVEL_L2; level <= GLH_LEVEL_DRAM; level++) {
        misses += (double)(model->loads[level] + model->stores[level]);
        store_misses += (double)model->stores[level];
    }
    /* The measurement's, so that `report` on it says the same. */
    const struct glh_usage *usage = measured->usage ?: simulated->usage;
    const struct glh_use *use = usage ? usage->uses->pdata[0] : NULL;
    return (struct evidence){
        .measured = measured,
        .use = use,
        .pattern = use ? use->pattern : GLH_PATTERN_UNKNOWN,
        .stride = use ? use->stride : 0,
        .modelled_misses = glh_ratio(model->cost - model->level_costs[GLH_LEVEL_L1], model->cost),
        .modelled_dram = glh_ratio(model->level_costs[GLH_LEVEL_DRAM], model->cost),
        .missing_stores = glh_ratio(store_misses, misses),
        .tlb_misses =
            glh_ratio((double)(model->load_tlb_misses + model->store_tlb_misses), accesses),
        .dram_accesses = glh_ratio(
            (double)(model->loads[GLH_LEVEL_DRAM] + model->stores[GLH_LEVEL_DRAM]), accesses),
        .measured_dram = measured_dram(&measured->costs),
        .faulted = glh_ratio(measured->costs.faulted_cost, measured->costs.cost),
        .locked = locked_part(measured)};
}

struct verdict {
    const char *reason;
    char *explanation;
};

#define VERDICT(reason, ...) ((struct verdict){reason, g_strdup_printf(__VA_ARGS__)})

static struct verdict why_dearer(const struct evidence *it)
{
    const struct glh_sharing *sharing = &it->measured->sharing;
    if (sharing->kind != GLH_SHARING_NOT_SEEN)
        return VERDICT(
            "contention",
            "Contention: threads contend for its cache lines (%s sharing), and the model "
            "has one cache and no coherence.",
            glh_sharing_name(sharing->kind));
    if (it->locked >= 0.5)
        return VERDICT("atomics",
                       "Atomic instructions take %.0f%% of its measured cost, and the model prices "
                       "them as plain accesses.",
                       100 * it->locked);
    if (it->faulted >= 0.3)
        return VERDICT("page-faults",
                       "Page faults: %.0f%% of its measured cost follows one, and the model has "
                       "none.",
                       100 * it->faulted);
    if (it->tlb_misses >= 0.1)
        return VERDICT("tlb",
                       "TLB misses: %.0f%% of its accesses miss the simulated TLB, which costs "
                       "nothing in the model.",
                       100 * it->tlb_misses);
    if (it->measured_dram >= 0.5 && it->modelled_dram < 0.25 && it->pattern != GLH_PATTERN_STREAM)
        return VERDICT("cache-size",
                       "It was found in DRAM %.0f%% of the time, but fits the simulated caches. "
                       "The real L3 is shared with other work; try a smaller --l3.",
                       100 * it->measured_dram);
    if (it->pattern == GLH_PATTERN_CHASE || it->pattern == GLH_PATTERN_SEARCH)
        return VERDICT("dependent",
                       "Its pattern is %s. Each load waits for the one before and pays the whole "
                       "latency, while the processor overlaps other objects' accesses.",
                       it->pattern_text);
    return (struct verdict){0};
}

static struct verdict why_cheaper(const struct evidence *it)
{
    /* Hardware prefetchers follow a stride only within a page. */
    bool is_regular = it->pattern == GLH_PATTERN_STREAM ||
                      (it->pattern == GLH_PATTERN_STRIDE && it->stride && it->stride <= 2048);
    if (it->modelled_misses < 0.4)
        return VERDICT("hits",
                       "L1 hits make %.0f%% of its simulated cost. The model charges for each, "
                       "while the processor runs them beside other work.",
                       100 * (1 - it->modelled_misses));
    if (is_regular)
        return VERDICT("prefetched",
                       "Its pattern is %s, which the hardware prefetches. That hides the "
                       "misses that make %.0f%% of its simulated cost.",
                       it->pattern_text, 100 * it->modelled_misses);
    if (it->missing_stores >= 0.5)
        return VERDICT("stores",
                       "Stores make %.0f%% of its simulated misses, and the processor buffers them "
                       "and goes on.",
                       100 * it->missing_stores);
    if (it->modelled_dram >= 0.5 && it->measured_dram >= 0 &&
        it->measured_dram < it->dram_accesses / 2)
        return VERDICT("cache-size",
                       "The model serves %.0f%% of its accesses from DRAM, but it was found there "
                       "%.0f%% of the time. The real caches hold more of it; check --l3.",
                       100 * it->dram_accesses, 100 * it->measured_dram);
    if (it->pattern == GLH_PATTERN_RANDOM || it->pattern == GLH_PATTERN_RUNS ||
        it->pattern == GLH_PATTERN_STRIDE)
        return VERDICT(
            "overlapped",
            "Its pattern is %s. The misses do not depend on one another, so the processor "
            "overlaps them, while the model charges each in full.",
            it->pattern_text);
    return (struct verdict){0};
}

static bool is_dearer(const struct glh_compared *row)
{
    return row->measured.share > row->simulated.share;
}

/* The timing model has overlap, prefetching and the rest, so few reasons are left. */
static struct verdict why_despite_timing(const struct evidence *it, bool is_dearer)
{
    if (is_dearer && it->measured->sharing.kind != GLH_SHARING_NOT_SEEN)
        return VERDICT("contention",
                       "Contention: threads contend for its cache lines. The model runs "
                       "them in turns, and only estimates how often a line would move.");
    if (is_dearer && it->faulted >= 0.3)
        return VERDICT(
            "page-faults",
            "Page faults: %.0f%% of its measured cost follows one, and the model charges "
            "them to no object.",
            100 * it->faulted);
    if (is_dearer && it->measured_dram >= 0.5 && it->modelled_dram < 0.25)
        return VERDICT(
            "cache-size",
            "It was found in DRAM %.0f%% of the time, but fits the simulated caches. Other "
            "work may have taken more of L3 than when the machine was measured.",
            100 * it->measured_dram);
    if (!is_dearer && it->modelled_misses < 0.4)
        return VERDICT(
            "hits",
            "L1 hits make %.0f%% of its simulated cost. Their time hangs on guessed "
            "branches and on the order of retirement, which the model only approximates.",
            100 * (1 - it->modelled_misses));
    return (struct verdict){0};
}

static struct verdict own_reason(const struct glh_compared *row, bool is_timed)
{
    struct evidence evidence = evidence_on(row);
    g_autofree char *pattern_text = evidence.use ? glh_pattern_text(evidence.use) : NULL;
    evidence.pattern_text = pattern_text;
    if (row->simulated.object->costs.cost <= 0)
        return VERDICT("unmatched",
                       "The simulation never accessed it. The two runs may differ in their input, "
                       "their build, or the code that they chose for the CPU.");
    if (is_timed)
        return why_despite_timing(&evidence, is_dearer(row));
    return is_dearer(row) ? why_dearer(&evidence) : why_cheaper(&evidence);
}

static void give(glh_comparison *comparison, struct glh_compared *row, struct verdict verdict)
{
    row->reason = verdict.reason;
    if (verdict.reason)
        row->explanation = g_string_chunk_insert(comparison->text, verdict.explanation);
    g_free(verdict.explanation);
}

static double difference(const struct glh_compared *row)
{
    return ABS(row->measured.share - row->simulated.share);
}

static bool is_large(const struct glh_compared *row)
{
    return difference(row) >= 0.05 &&
           difference(row) > row->measured.margin + row->simulated.margin;
}

/* Shares sum to 1, so what the model gets wrong in one object shows in the others too. */
static struct verdict reason_in_another(const struct glh_compared *row, const GPtrArray *explained)
{
    const struct glh_compared *cause = NULL;
    GLH_EACH_POINTER (const struct glh_compared, other, explained)
        if (is_dearer(other) != is_dearer(row) && (!cause || difference(other) > difference(cause)))
            cause = other;
    if (cause)
        return VERDICT("displaced",
                       "Nothing points to the object itself: its simulated share is %s because the "
                       "model %s %s.",
                       is_dearer(row) ? "lower" : "higher",
                       is_dearer(row) ? "overrates" : "underrates", cause->name);
    return VERDICT("unexplained",
                   "No evidence singles out a cause. Real latencies vary more than any model's.");
}

void glh_explain_disagreements(glh_comparison *comparison)
{
    const glh_simulation *simulation = comparison->simulated->simulation;
    g_autoptr(GPtrArray) explained = g_ptr_array_new();
    GLH_EACH (struct glh_compared, row, comparison->rows) {
        if (is_large(row))
            give(comparison, row, own_reason(row, simulation && simulation->machine.named.mhz));
        if (row->reason)
            g_ptr_array_add(explained, row);
    }
    GLH_EACH (struct glh_compared, row, comparison->rows)
        if (is_large(row) && !row->reason)
            give(comparison, row, reason_in_another(row, explained));
}
