#include "report/analysis/profile/heap.h"

enum { LEAST_SIGHTINGS = 4, LEAST_LATE_RISES = 2, LEAST_UNFREED_BLOCKS = 16 };

/* The last part of a run, in which a program may free what it had kept until then. */
#define TEARDOWN 0.1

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

/* One object through the snapshots. */
struct trend {
    guint sightings, late_rises;
    bool shrank;
    uint64_t bytes, time_ns;               /* at the latest sighting */
    uint64_t middle_bytes, middle_time_ns; /* at the last before the later half, or the first */
    const struct glh_snapshot *last_seen;
};

static void follow(struct trend *trend, const struct glh_snapshot *snapshot, uint64_t bytes,
                   bool is_late)
{
    trend->shrank |= bytes < trend->bytes;
    trend->late_rises += is_late && trend->sightings && bytes > trend->bytes;
    if (!is_late || !trend->sightings) {
        trend->middle_bytes = bytes;
        trend->middle_time_ns = snapshot->time_ns;
    }
    trend->sightings++;
    trend->bytes = bytes;
    trend->time_ns = snapshot->time_ns;
    trend->last_seen = snapshot;
}

/* A snapshot holds the larger objects, so one that is gone has shrunk unless others outgrew it. */
static void note_absences(struct trend *trends, const struct glh_snapshot *before,
                          const struct glh_snapshot *snapshot)
{
    const GArray *holdings = snapshot->holdings;
    uint64_t smallest =
        holdings->len ? g_array_index(holdings, struct glh_holding, holdings->len - 1).live_bytes
                      : 0;
    GLH_EACH (struct glh_holding, holding, before->holdings) {
        struct trend *trend = &trends[holding->object->index];
        if (trend->last_seen != snapshot &&
            (trend->bytes > smallest || holding->object->heap.frees))
            trend->shrank = true;
    }
}

static struct trend *trends_of(const glh_profile *profile)
{
    struct trend *trends = g_new0(struct trend, profile->objects->len);
    const struct glh_snapshot *snapshots = (void *)profile->snapshots->data;
    guint count = profile->snapshots->len;
    uint64_t start = profile->window.from_ns, end = count ? snapshots[count - 1].time_ns : 0;
    if (!profile->window.to_ns)
        end = MAX(end, profile->wall_ns);
    for (guint i = 0; i < count; i++) {
        double progress = (double)(snapshots[i].time_ns - start) / (double)MAX(end - start, 1);
        if (progress > 1 - TEARDOWN)
            break;
        GLH_EACH (struct glh_holding, holding, snapshots[i].holdings)
            follow(&trends[holding->object->index], &snapshots[i], holding->live_bytes,
                   progress > 0.5);
        if (i)
            note_absences(trends, &snapshots[i - 1], &snapshots[i]);
    }
    return trends;
}

static int by_growth(const void *one, const void *other)
{
    const struct glh_growth *a = one, *b = other;
    return GLH_ORDER(b->live_bytes, a->live_bytes);
}

static bool only_grows(const glh_object *object, const struct trend *trend)
{
    if (trend->sightings >= LEAST_SIGHTINGS)
        return !trend->shrank && trend->late_rises >= LEAST_LATE_RISES;
    return object->kind == GLH_OBJECT_HEAP && !object->heap.frees &&
           object->heap.allocations >= LEAST_UNFREED_BLOCKS;
}

GArray *glh_heap_growth(const glh_profile *profile)
{
    g_autofree struct trend *trends = trends_of(profile);
    GArray *growing = g_array_new(false, false, sizeof(struct glh_growth));
    GLH_EACH_POINTER (const glh_object, object, profile->objects) {
        const struct trend *trend = &trends[object->index];
        if (!only_grows(object, trend))
            continue;
        struct glh_growth growth = {object, MAX(trend->bytes, object->heap.peak_bytes)};
        if (trend->sightings >= LEAST_SIGHTINGS && trend->time_ns > trend->middle_time_ns)
            growth.bytes_per_second = (double)(trend->bytes - trend->middle_bytes) * 1e9 /
                                      (double)(trend->time_ns - trend->middle_time_ns);
        g_array_append_val(growing, growth);
    }
    g_array_sort(growing, by_growth);
    return growing;
}
