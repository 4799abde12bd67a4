#include "report/analysis/compare/whatif/prediction.h"

#include <math.h>

#include "format/latencies.h"
#include "report/analysis/profile/costs.h"
#include "util/error.h"

/* A row of GLH_TABLE_WHATIF. */
enum { TLB_MISSES = GLH_SIM_LEVELS, TICKS, FAULTS, MAPPED, VALUES };

/* Accesses that come before an object is known to matter are not moved. */
enum { EARLY_ACCESSES = 1 << 15 };

struct totals {
    uint64_t rows[GLH_MOST_CHANGES + 1][VALUES];
    double fault_ticks, ticks_a_second;
};

static bool add_process(struct totals *totals, const char *path, GError **error)
{
    g_autoptr(glh_recording) recording = glh_recording_open(path, error);
    if (!recording)
        return false;
    const struct glh_count_table *table = glh_recording_table(recording, GLH_TABLE_WHATIF);
    if (!table)
        return true;
    totals->fault_ticks = (double)glh_recording_number(recording, GLH_META_TIMING_PREFIX "fault");
    totals->ticks_a_second = (double)glh_recording_number(recording, GLH_META_TIMING_PREFIX "mhz") *
                             1e6 * GLH_TICKS_PER_CYCLE;
    for (size_t row = 0; row < table->row_count; row++)
        for (int value = 0; value < VALUES; value++)
            totals->rows[MIN(glh_table_cell(table, row, 0), GLH_MOST_CHANGES)][value] +=
                glh_table_cell(table, row, GLH_WHATIF_KEYS + value);
    return true;
}

static struct glh_layout_result result_of(const struct totals *totals, const uint64_t *row)
{
    double ticks = (double)row[TICKS] + (double)row[FAULTS] * totals->fault_ticks;
    struct glh_layout_result result = {.tlb_misses = row[TLB_MISSES],
                                       .page_faults = row[FAULTS],
                                       .seconds = glh_ratio(ticks, totals->ticks_a_second)};
    memcpy(result.levels, row, sizeof result.levels);
    return result;
}

static struct glh_layout_result present_result(const struct totals *totals,
                                               const struct glh_costs *costs)
{
    static const enum glh_level levels[] = {GLH_LEVEL_L1, GLH_LEVEL_L2, GLH_LEVEL_L3,
                                            GLH_LEVEL_DRAM};
    struct glh_layout_result result = result_of(totals, totals->rows[0]);
    for (size_t i = 0; i < GLH_SIM_LEVELS; i++)
        result.levels[i] = costs->loads[levels[i]] + costs->stores[levels[i]];
    result.tlb_misses = costs->load_tlb_misses + costs->store_tlb_misses;
    return result;
}

/* The model errs in proportion to the effect that it predicts, and an edit moves the code and the
 * other data by a little in any case. */
static void set_range(struct glh_prediction *prediction, const struct glh_layout_result *present)
{
    double likely = glh_ratio(present->seconds, prediction->result.seconds) ?: 1;
    const double least_error = 1.02, part_of_effect = 0.3, most_error = 1.5;
    double error = MIN(least_error * exp(part_of_effect * fabs(log(likely))), most_error);
    prediction->likely = likely;
    prediction->low = likely / error;
    prediction->high = likely * error;
    /* A gain in spite of more misses rests on the model's finer points. */
    bool misses_more = true;
    for (enum glh_sim_level level = 0; level < GLH_SIM_DRAM; level++)
        misses_more &= (double)glh_misses_of(&prediction->result, level) >
                       (level ? 0.98 : 1.1) * (double)glh_misses_of(present, level);
    prediction->effect = prediction->low > least_error && !misses_more ? GLH_GAINS
                         : prediction->high < 1 / least_error          ? GLH_LOSES
                                                                       : GLH_GAINS_NOTHING;
    if (prediction->effect == GLH_GAINS_NOTHING) {
        prediction->low = MIN(prediction->low, 1);
        prediction->high = MAX(prediction->high, 1);
    }
}

static void find_doubt(struct glh_prediction *prediction, const struct glh_layout_result *present,
                       uint64_t mapped)
{
    uint64_t accesses = 0;
    GLH_EACH (const struct glh_changed_object, changed, prediction->objects) {
        accesses += glh_access_count(&changed->object->costs);
        prediction->share += changed->object->costs.share;
    }
    prediction->is_untried = !accesses || (!mapped && accesses > EARLY_ACCESSES);
    if (!accesses)
        prediction->doubt = g_strdup("The simulated part of the run never touches it.");
    else if (prediction->is_untried)
        prediction->doubt = g_strdup("It fits none of the blocks that were used, or the run did "
                                     "not show where their elements start.");
    else if (mapped + EARLY_ACCESSES < accesses / 10 * 9)
        prediction->doubt = g_strdup_printf(
            "The change fits only the blocks that have %.0f%% of its accesses; the others stayed "
            "as they are.",
            100 * glh_ratio((double)mapped, (double)accesses));
    else if (mapped > accesses + accesses / 10 + EARLY_ACCESSES)
        prediction->doubt = g_strdup("For a part of the run the name fitted another object, which "
                                     "was changed too. Give it as NAME@FILE:LINE.");
    else if (prediction->effect != GLH_GAINS && glh_misses_of(&prediction->result, GLH_SIM_L1) <
                                                    glh_misses_of(present, GLH_SIM_L1) / 2)
        prediction->doubt = g_strdup("It saves most misses, but the model expects prefetching and "
                                     "overlap to hide them already. A real core may hide fewer.");
}

static void clear_prediction(void *pointer)
{
    struct glh_prediction *prediction = pointer;
    g_array_unref(prediction->objects);
    g_free(prediction->doubt);
}

glh_whatif *glh_whatif_new(const GPtrArray *changes, const glh_profile *profile, GError **error)
{
    struct totals totals = {0};
    GLH_EACH (const struct glh_process, process, profile->processes)
        if (!add_process(&totals, process->path, error))
            return NULL;
    g_autoptr(glh_whatif) whatif = g_new(glh_whatif, 1);
    *whatif = (glh_whatif){profile, present_result(&totals, &profile->total),
                           g_array_new(false, false, sizeof(struct glh_prediction))};
    g_array_set_clear_func(whatif->predictions, clear_prediction);
    for (guint i = 0; i < changes->len; i++) {
        struct glh_prediction prediction = {changes->pdata[i],
                                            glh_change_apply(changes->pdata[i], profile, error),
                                            result_of(&totals, totals.rows[i + 1])};
        if (!prediction.objects)
            return NULL;
        set_range(&prediction, &whatif->present);
        find_doubt(&prediction, &whatif->present, totals.rows[i + 1][MAPPED]);
        g_array_append_val(whatif->predictions, prediction);
    }
    return g_steal_pointer(&whatif);
}

void glh_whatif_free(glh_whatif *whatif)
{
    g_array_unref(whatif->predictions);
    g_free(whatif);
}

static int greatest_gain_first(const void *left, const void *right)
{
    return GLH_ORDER(((const struct glh_prediction *)right)->likely,
                     ((const struct glh_prediction *)left)->likely);
}

void glh_whatif_rank(glh_whatif *whatif)
{
    g_array_sort(whatif->predictions, greatest_gain_first);
}

uint64_t glh_misses_of(const struct glh_layout_result *result, enum glh_sim_level level)
{
    uint64_t misses = 0;
    for (size_t further = level + 1; further < GLH_SIM_LEVELS; further++)
        misses += result->levels[further];
    return misses;
}

const char *glh_effect_name(enum glh_effect effect)
{
    return (const char *[]){"gain", "none", "loss"}[effect];
}
