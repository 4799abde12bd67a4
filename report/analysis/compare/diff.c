#include "report/analysis/compare/diff.h"

#include <math.h>
#include <string.h>

#include "report/analysis/sim/simulation.h"
#include "util/error.h"

/* In standard errors. The total is one test, at 95%. Objects are many, and at that level one in
 * twenty would seem to have changed. */
#define TOTAL_NOISE 1.96
#define OBJECT_NOISE 3.0

/* The kernel tells user time from its own by sampling at each tick. */
#define TICK_SECONDS 0.004

struct measures {
    double values[GLH_DIFF_QUANTITIES], variances[GLH_DIFF_QUANTITIES];
};

static bool is_dram(int level)
{
    return level == GLH_LEVEL_DRAM || level == GLH_LEVEL_REMOTE;
}

static bool is_miss(int level)
{
    return level != GLH_LEVEL_L1 && level != GLH_LEVEL_UNKNOWN;
}

static void add_misses(struct measures *measures, int level, double count, double variance)
{
    measures->values[GLH_DIFF_L1_MISSES] += is_miss(level) * count;
    measures->variances[GLH_DIFF_L1_MISSES] += is_miss(level) * variance;
    measures->values[GLH_DIFF_DRAM] += is_dram(level) * count;
    measures->variances[GLH_DIFF_DRAM] += is_dram(level) * variance;
}

static void add_sample(struct measures *measures, const struct glh_resolved_sample *sample)
{
    if (sample->access & GLH_READ)
        add_misses(measures, sample->level, sample->events,
                   (double)sample->events * sample->events);
}

/* Of an object, or of the whole profile for NULL. */
static struct measures measures_of(const glh_profile *profile, const glh_object *object)
{
    const struct glh_costs *costs = object ? &object->costs : &profile->total;
    const struct glh_heap_counts *heap = object ? &object->heap : &profile->heap;
    struct measures measures = {
        .values = {[GLH_DIFF_COST] = costs->cost,
                   [GLH_DIFF_ALLOCATIONS] = heap->allocations,
                   [GLH_DIFF_PEAK_BYTES] = heap->peak_bytes,
                   [GLH_DIFF_LIVE_BYTES] = heap->live_bytes},
        .variances = {[GLH_DIFF_COST] = profile->is_exact ? 0 : costs->variance},
    };
    if (glh_source(profile->source)->is_simulated)
        for (int level = 0; level < GLH_LEVEL_COUNT; level++)
            add_misses(&measures, level, costs->loads[level] + costs->stores[level], 0);
    if (glh_source(profile->source)->is_hardware && object)
        GLH_EACH_POINTER (const struct glh_resolved_sample, sample, object->samples)
            add_sample(&measures, sample);
    if (glh_source(profile->source)->is_hardware && !object)
        GLH_EACH (struct glh_resolved_sample, sample, profile->samples)
            add_sample(&measures, sample);
    return measures;
}

/* The launcher's times include the processes that left no recording. */
static void add_times(struct measures *measures, const glh_profile *profile, bool by_launcher)
{
    uint64_t user_ns = profile->user_ns, system_ns = profile->system_ns;
    if (by_launcher && profile->run_user_ns + profile->run_system_ns > user_ns + system_ns) {
        user_ns = profile->run_user_ns;
        system_ns = profile->run_system_ns;
    }
    double period = glh_source(profile->source)->is_time && profile->total.cost > 0
                        ? profile->total.variance / profile->total.cost
                        : TICK_SECONDS;
    double kernel = (double)system_ns / 1e9, all = kernel + (double)user_ns / 1e9;
    measures->values[GLH_DIFF_CPU_TIME] = all;
    measures->variances[GLH_DIFF_CPU_TIME] = all * period;
    measures->values[GLH_DIFF_KERNEL_TIME] = kernel;
    measures->variances[GLH_DIFF_KERNEL_TIME] = kernel * TICK_SECONDS;
}

static bool has_launcher_times(const glh_profile *profile)
{
    return profile->run_user_ns + profile->run_system_ns > 0;
}

static struct glh_change change_of(const glh_diff *diff, const glh_object *old,
                                   const glh_object *new)
{
    bool is_total = !old && !new;
    struct measures before = old || is_total ? measures_of(diff->old, old) : (struct measures){0};
    struct measures after = new || is_total ? measures_of(diff->new, new) : (struct measures){0};
    if (is_total) {
        bool by_launcher = has_launcher_times(diff->old) && has_launcher_times(diff->new);
        add_times(&before, diff->old, by_launcher);
        add_times(&after, diff->new, by_launcher);
    }
    struct glh_change change = {old, new};
    for (int i = 0; i < GLH_DIFF_QUANTITIES; i++) {
        change.before[i] = before.values[i];
        change.after[i] = after.values[i];
        change.noise[i] = (is_total ? TOTAL_NOISE : OBJECT_NOISE) *
                          sqrt(before.variances[i] + after.variances[i]);
    }
    return change;
}

bool glh_changed(const struct glh_change *change, enum glh_quantity quantity)
{
    return fabs(glh_change_in(change, quantity)) > change->noise[quantity];
}

static int by_real_change(const void *one, const void *other)
{
    static const enum glh_quantity order[] = {GLH_DIFF_COST,       GLH_DIFF_PEAK_BYTES,
                                              GLH_DIFF_LIVE_BYTES, GLH_DIFF_ALLOCATIONS,
                                              GLH_DIFF_L1_MISSES,  GLH_DIFF_DRAM};
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        double a = glh_changed(one, order[i]) * fabs(glh_change_in(one, order[i]));
        double b = glh_changed(other, order[i]) * fabs(glh_change_in(other, order[i]));
        if (a != b)
            return a < b ? 1 : -1;
    }
    return 0;
}

static const char *geometry_of(const glh_profile *profile)
{
    return profile->simulation ? profile->simulation->geometry : "";
}

static bool check_alike(const glh_profile *old, const glh_profile *new, GError **error)
{
    if (old->source != new->source)
        return glh_fail(error,
                        "the old recording is from the source %s and the new from %s; record both "
                        "alike, or set a measurement beside a simulation with `glheap compare`",
                        glh_source_name(old->source), glh_source_name(new->source));
    if (strcmp(geometry_of(old), geometry_of(new)) != 0)
        return glh_fail(
            error,
            "the cache geometries differ (%s, then %s); give both runs the same --l1, --l2 "
            "and --l3, or set one beside a measurement with `glheap compare`",
            geometry_of(old), geometry_of(new));
    return true;
}

static void add_change(glh_diff *diff, const glh_object *old, const glh_object *new)
{
    struct glh_change change = change_of(diff, old, new);
    g_array_append_val(diff->changes, change);
}

glh_diff *glh_diff_new(const glh_profile *old, const glh_profile *new, GError **error)
{
    if (!check_alike(old, new, error))
        return NULL;
    glh_diff *diff = g_new(glh_diff, 1);
    *diff = (glh_diff){old, new, .changes = g_array_new(false, false, sizeof(struct glh_change))};
    diff->total = change_of(diff, NULL, NULL);
    g_autofree const glh_object **partners = glh_match_objects(old, new);
    g_autofree bool *paired = g_new0(bool, new->objects->len);
    GLH_EACH_POINTER (const glh_object, object, old->objects) {
        add_change(diff, object, partners[object->index]);
        if (partners[object->index])
            paired[partners[object->index]->index] = true;
    }
    GLH_EACH_POINTER (const glh_object, object, new->objects)
        if (!paired[object->index])
            add_change(diff, NULL, object);
    g_array_sort(diff->changes, by_real_change);
    return diff;
}

void glh_diff_free(glh_diff *diff)
{
    g_array_unref(diff->changes);
    g_free(diff);
}

static bool has_cpu_time(const glh_profile *profile)
{
    return !glh_source(profile->source)->is_simulated && !glh_is_windowed(profile) &&
           !profile->was_paused && profile->user_ns + profile->system_ns > 0;
}

bool glh_diff_has(const glh_diff *diff, enum glh_quantity quantity)
{
    if (quantity >= GLH_DIFF_OBJECT_QUANTITIES)
        return has_cpu_time(diff->old) && has_cpu_time(diff->new);
    bool is_misses = quantity == GLH_DIFF_L1_MISSES || quantity == GLH_DIFF_DRAM;
    return !is_misses || glh_source(diff->new->source)->has_levels;
}
