#include "report/analysis/profile/heap.h"

static int by_holding(const void *one, const void *other)
{
    const struct glh_holding *a = one, *b = other;
    return GLH_ORDER(b->live_bytes, a->live_bytes);
}

GArray *glh_heap_at_peak(const glh_profile *profile)
{
    GArray *holdings = g_array_new(false, false, sizeof(struct glh_holding));
    GLH_EACH_POINTER (const glh_object, object, profile->objects)
        if (object->heap.bytes_at_peak)
            g_array_append_vals(holdings, &(struct glh_holding){object, object->heap.bytes_at_peak},
                                1);
    g_array_sort(holdings, by_holding);
    return holdings;
}

static void clear_snapshot(void *snapshot)
{
    g_array_unref(((struct glh_snapshot *)snapshot)->holdings);
}

/* The snapshots of several processes have their peak among them already. */
static bool shows_peak(const glh_profile *profile)
{
    const struct glh_run_window *window = &profile->window;
    return profile->heap.peak_bytes && profile->processes->len == 1 &&
           profile->peak_ns >= window->from_ns &&
           (!window->to_ns || profile->peak_ns <= window->to_ns);
}

GArray *glh_heap_series(const glh_profile *profile)
{
    GArray *series = g_array_new(false, false, sizeof(struct glh_snapshot));
    g_array_set_clear_func(series, clear_snapshot);
    guint before_peak = 0;
    GLH_EACH (struct glh_snapshot, snapshot, profile->snapshots) {
        g_array_ref(snapshot->holdings);
        g_array_append_val(series, *snapshot);
        before_peak += snapshot->time_ns < profile->peak_ns;
    }
    if (shows_peak(profile)) {
        struct glh_snapshot peak = {profile->peak_ns, profile->heap.peak_bytes,
                                    glh_heap_at_peak(profile)};
        g_array_insert_val(series, before_peak, peak);
    }
    return series;
}

guint glh_heap_series_top(const GArray *series)
{
    const struct glh_snapshot *snapshots = (void *)series->data;
    guint top = 0;
    for (guint i = 1; i < series->len; i++)
        if (snapshots[i].live_bytes > snapshots[top].live_bytes)
            top = i;
    return top;
}

enum {
    LEAST_SIGHTINGS = 4,
    LEAST_LATE_RISES = 2,
    LEAST_UNFREED_BLOCKS = 16,
    /* Six lows of a level heap fall in rising order once in 720 runs. The first two stretches are
     * left to warming up. */
    STRETCHES = 8,
    JUDGED_STRETCHES = 6,
    LEAST_STEPS = 5,
    NOISE_IS_ONE_IN = 50,
};

/* The last part of a run, in which a program may free what it had kept until then. */
#define TEARDOWN 0.1

struct point {
    uint64_t time_ns, bytes;
};

/* The snapshots that are judged, and the time from which they are of the later half. */
struct span {
    const struct glh_snapshot *snapshots;
    guint count;
    uint64_t middle_ns;
};

static struct span span_of(const glh_profile *profile)
{
    struct span span = {(void *)profile->snapshots->data, profile->snapshots->len};
    uint64_t start = profile->window.from_ns;
    uint64_t end = span.count ? span.snapshots[span.count - 1].time_ns : start;
    if (!profile->window.to_ns)
        end = MAX(end, profile->wall_ns);
    while (span.count && (double)(span.snapshots[span.count - 1].time_ns - start) >
                             (1 - TEARDOWN) * (double)(end - start))
        span.count--;
    span.middle_ns = start + (end - start) / 2;
    return span;
}

/* By object's index: NULL, or its bytes in each snapshot, 0 where it was too small to be listed. */
static GPtrArray *series_of(const glh_profile *profile, struct span span)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(all, (int)profile->objects->len);
    for (guint i = 0; i < span.count; i++) {
        GLH_EACH (struct glh_holding, holding, span.snapshots[i].holdings) {
            void **series = &all->pdata[holding->object->index];
            *series = *series ?: g_new0(uint64_t, span.count);
            ((uint64_t *)*series)[i] = holding->live_bytes;
        }
    }
    return all;
}

static double hourly_rise(struct point from, struct point to)
{
    return glh_ratio((double)to.bytes - (double)from.bytes, (double)(to.time_ns - from.time_ns)) *
           3600e9;
}

static double steady_rise(struct span span, const uint64_t *series)
{
    struct point middle = {0}, last = {0};
    guint late_rises = 0;
    for (guint i = 0; i < span.count; i++) {
        struct point point = {span.snapshots[i].time_ns, series[i]};
        if (point.bytes < last.bytes)
            return 0;
        if (point.time_ns <= span.middle_ns || !last.bytes)
            middle = point;
        else
            late_rises += point.bytes > last.bytes;
        last = point;
    }
    return late_rises >= LEAST_LATE_RISES ? hourly_rise(middle, last) : 0;
}

/* Stretches have equally many snapshots, which are taken only while the program works. */
static double rise_of_lows(struct span span, const uint64_t *series)
{
    if (span.count < STRETCHES)
        return 0;
    struct point first = {0}, last = {0};
    for (guint stretch = STRETCHES - JUDGED_STRETCHES; stretch < STRETCHES; stretch++) {
        struct point low = {0, UINT64_MAX};
        for (guint i = stretch * span.count / STRETCHES; i < (stretch + 1) * span.count / STRETCHES;
             i++)
            if (series[i] < low.bytes)
                low = (struct point){span.snapshots[i].time_ns, series[i]};
        if (low.bytes <= last.bytes)
            return 0;
        first = first.bytes ? first : low;
        last = low;
    }
    /* One that rose while the program started, and then sat idle, does not grow. */
    return span.snapshots[span.count - 1].time_ns > span.middle_ns ? hourly_rise(first, last) : 0;
}

static uint64_t deepest_dip(struct span span, const uint64_t *series)
{
    uint64_t top = 0, dip = 0;
    for (guint i = 0; i < span.count; i++) {
        top = MAX(top, series[i]);
        dip = MAX(dip, top - series[i]);
    }
    return dip;
}

/* Traffic may pause, or end before the run does, which leaves some lows level. The floor is what
 * was never given back again. It must gain more than the swings could explain, and late too. */
static double rise_of_floor(struct span span, const uint64_t *series, uint64_t most_bytes)
{
    struct point top = {0, UINT64_MAX}, floor = top;
    uint64_t late_gain = 0;
    guint steps = 0;
    for (guint i = span.count; i-- > 0;) {
        struct point point = {span.snapshots[i].time_ns, series[i]};
        uint64_t noise = most_bytes / NOISE_IS_ONE_IN;
        /* The last stretch only sets the floor: a swing may be under way. */
        if (i >= span.count - 1 - span.count / STRETCHES
                ? point.bytes <= top.bytes
                : !steps && point.bytes + noise >= top.bytes) {
            top = floor = (struct point){point.time_ns, MIN(point.bytes, top.bytes)};
        } else if (point.bytes + noise < floor.bytes) {
            floor = point;
            steps++;
            late_gain = point.time_ns > span.middle_ns ? top.bytes - floor.bytes : late_gain;
        }
    }
    uint64_t dip = deepest_dip(span, series);
    return steps >= LEAST_STEPS && late_gain > dip && top.bytes - floor.bytes > 2 * dip
               ? hourly_rise(floor, top)
               : 0;
}

static bool find_growth(struct span span, const uint64_t *series, struct glh_growth *growth)
{
    guint sightings = 0;
    for (guint i = 0; series && i < span.count; i++) {
        sightings += series[i] > 0;
        growth->most_bytes = MAX(growth->most_bytes, series[i]);
    }
    const struct glh_heap_counts *heap = &growth->object->heap;
    if (sightings < LEAST_SIGHTINGS)
        return !heap->frees && heap->allocations >= LEAST_UNFREED_BLOCKS;
    growth->bytes_per_hour = steady_rise(span, series) ?: rise_of_lows(span, series) ?: rise_of_floor(span, series, growth->most_bytes);
    return growth->bytes_per_hour > 0;
}

static int largest_first(const void *one, const void *other)
{
    const struct glh_growth *a = one, *b = other;
    return GLH_ORDER(b->most_bytes, a->most_bytes);
}

GArray *glh_heap_growth(const glh_profile *profile)
{
    struct span span = span_of(profile);
    g_autoptr(GPtrArray) series = series_of(profile, span);
    bool is_window = profile->window.from_ns || profile->window.to_ns;
    GArray *growing = g_array_new(false, false, sizeof(struct glh_growth));
    GLH_EACH_POINTER (const glh_object, object, profile->objects) {
        struct glh_growth growth = {object, is_window ? 0 : object->heap.peak_bytes};
        if (object->kind == GLH_OBJECT_HEAP &&
            find_growth(span, series->pdata[object->index], &growth) &&
            (growth.bytes_per_hour > 0 || !is_window))
            g_array_append_val(growing, growth);
    }
    g_array_sort(growing, largest_first);
    return growing;
}
