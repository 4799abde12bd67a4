/* The small values that every JSON view is made of. */
#include <math.h>
#include <stdio.h>

#include "report/analysis/profile/costs.h"
#include "report/views/json/json.h"

json_t *glh_json_text(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

json_t *glh_json_count(uint64_t count)
{
    return json_integer((json_int_t)MIN(count, INT64_MAX));
}

json_t *glh_json_real(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

/* Jansson leaves DEL and the C1 controls as they are, and a terminal would obey them. It never
 * splits a character between two calls. */
static int print_escaped(const char *text, size_t bytes, void *unused)
{
    (void)unused;
    for (const unsigned char *at = (const unsigned char *)text, *end = at + bytes; at < end; at++) {
        bool is_c1 = at[0] == 0xc2 && at + 1 < end && at[1] < 0xa0;
        at += is_c1;
        if (is_c1 || *at == 0x7f)
            printf("\\u%04x", *at);
        else
            putchar_unlocked(*at);
    }
    return 0;
}

void glh_json_print(json_t *value)
{
    json_dump_callback(value, print_escaped, NULL, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(value);
}

json_t *glh_json_location(const struct glh_location *location)
{
    if (!location)
        return json_null();
    g_autofree char *file = location->file ? g_path_get_basename(location->file) : NULL;
    return json_pack("{so so si si so so}", "function", glh_json_text(location->function), "file",
                     glh_json_text(file), "line", (int)location->line, "column",
                     (int)location->column, "path", glh_json_text(location->file), "module",
                     glh_json_text(location->module));
}

/* Whole unless it is weighted. */
static json_t *count_of(double count)
{
    return count == floor(count) && count < 0x1p63 ? glh_json_count((uint64_t)count)
                                                   : glh_json_real(count);
}

static json_t *levels_of(bool is_simulated, const double counts[GLH_LEVEL_COUNT])
{
    json_t *levels = json_object();
    for (enum glh_level level = 0; level < GLH_LEVEL_COUNT; level++) {
        bool is_usual = level == GLH_LEVEL_LFB || level == GLH_LEVEL_UNKNOWN
                            ? !is_simulated
                            : level <= GLH_LEVEL_DRAM;
        if (is_usual || counts[level] > 0)
            json_object_set_new(levels, glh_level_key(level), count_of(counts[level]));
    }
    return levels;
}

json_t *glh_json_level_counts(bool is_simulated, const uint64_t counts[GLH_LEVEL_COUNT])
{
    double reals[GLH_LEVEL_COUNT];
    for (enum glh_level level = 0; level < GLH_LEVEL_COUNT; level++)
        reals[level] = (double)counts[level];
    return levels_of(is_simulated, reals);
}

json_t *glh_json_levels(const glh_profile *profile, const struct glh_costs *costs)
{
    if (glh_source(profile->source)->has_levels) {
        double counts[GLH_LEVEL_COUNT];
        for (enum glh_level level = 0; level < GLH_LEVEL_COUNT; level++)
            counts[level] = glh_level_count(costs, profile->source, level);
        return levels_of(glh_source(profile->source)->is_simulated, counts);
    }
    if (costs->probes_in_cache + costs->probes_in_dram == 0)
        return json_object();
    return json_pack("{so so}", "cache", glh_json_count(costs->probes_in_cache), "dram",
                     glh_json_count(costs->probes_in_dram));
}

static json_t *level_costs_of(const struct glh_costs *costs)
{
    json_t *levels = json_object();
    for (enum glh_level level = 0; level < GLH_LEVEL_COUNT; level++)
        if (costs->level_costs[level] > 0)
            json_object_set_new(levels, glh_level_key(level),
                                glh_json_real(costs->level_costs[level]));
    return levels;
}

static json_t *latency_of(const struct glh_costs *costs)
{
    if (!(costs->load_events > 0))
        return json_null();
    json_t *by_level = json_object();
    for (enum glh_level level = 0; level < GLH_LEVEL_COUNT; level++)
        if (costs->periods.loads[level] > 0)
            json_object_set_new(
                by_level, glh_level_key(level),
                glh_json_real(costs->level_costs[level] / costs->periods.loads[level]));
    return json_pack("{so so so}", "mean", glh_json_real(costs->mean_latency), "p95",
                     glh_json_real(costs->p95_latency), "by_level", by_level);
}

static void set_level_details(json_t *row, enum glh_source source, const struct glh_costs *costs)
{
    bool is_simulated = glh_source(source)->is_simulated;
    struct glh_level_counts counts = glh_weighted_levels(costs, costs);
    double tlb_misses = counts.load_tlb_misses + (is_simulated ? counts.store_tlb_misses : 0);
    json_object_set_new(row, "level_costs", level_costs_of(costs));
    json_object_set_new(row, "store_levels", levels_of(is_simulated, counts.stores));
    json_object_set_new(row, "tlb_misses", count_of(tlb_misses));
    if (is_simulated)
        return;
    json_object_set_new(row, "hitm", count_of(counts.load_hitm + counts.store_hitm));
    json_object_set_new(row, "latency", latency_of(costs));
}

void glh_json_set_costs(json_t *row, const glh_profile *profile, const struct glh_costs *costs)
{
    json_object_update_new(
        row,
        json_pack("{so so so so so so so}", "cost", glh_json_real(costs->cost), "share",
                  glh_json_real(costs->share), "margin", glh_json_real(costs->margin), "samples",
                  glh_json_count(costs->samples), "reads", glh_json_count(costs->reads), "writes",
                  glh_json_count(costs->writes), "levels", glh_json_levels(profile, costs)));
    if (glh_source(profile->source)->has_levels)
        set_level_details(row, profile->source, costs);
}

json_t *glh_json_heap(const struct glh_heap_counts *heap)
{
    return json_pack(
        "{so so so so so so so so so}", "allocations", glh_json_count(heap->allocations), "bytes",
        glh_json_count(heap->bytes), "peak_bytes", glh_json_count(heap->peak_bytes), "live_bytes",
        glh_json_count(heap->live_bytes), "live_blocks", glh_json_count(heap->live_blocks), "frees",
        glh_json_count(heap->frees), "reallocations",
        glh_json_count(heap->allocations_from[GLH_FROM_REALLOC] +
                       heap->allocations_from[GLH_FROM_MREMAP]),
        "bytes_at_peak", glh_json_count(heap->bytes_at_peak), "largest_block",
        glh_json_count(heap->largest_block));
}

void glh_json_set_leaks(json_t *row, const struct glh_leak_total leaks[GLH_LEAK_KIND_COUNT])
{
    static const char *const members[GLH_LEAK_KIND_COUNT][2] = {
        {"lost_bytes", "lost_blocks"},
        {"indirectly_lost_bytes", "indirectly_lost_blocks"},
        {"possibly_lost_bytes", "possibly_lost_blocks"},
        {"reachable_bytes", "reachable_blocks"}};
    for (enum glh_leak_kind kind = 0; kind < GLH_LEAK_KIND_COUNT; kind++) {
        json_object_set_new(row, members[kind][0], glh_json_count(leaks[kind].bytes));
        json_object_set_new(row, members[kind][1], glh_json_count(leaks[kind].blocks));
    }
}
