/* The heap over time, by object. */
#include "report/analysis/build/builder.h"

/* Processes take their snapshots at different times, so several are added at common moments. */
enum { COMMON_MOMENTS = 256 };

static bool is_in_window(const struct glh_run_window *window, uint64_t time_ns)
{
    return time_ns >= window->from_ns && (!window->to_ns || time_ns <= window->to_ns);
}

/* Adds the recording's snapshot that starts at row `first` to one of the profile's. */
static void add_rows(struct glh_part *part, size_t first, uint32_t snapshot)
{
    const GArray *rows = part->recording->heap_rows;
    const struct glh_heap_row *row = &g_array_index(rows, struct glh_heap_row, first);
    g_array_index(part->profile->snapshots, struct glh_snapshot, snapshot).live_bytes +=
        row->live_bytes;
    for (size_t i = first + 1; i < rows->len && (++row)->owner; i++) {
        const glh_object *object = glh_part_owner(part, row->owner)->object;
        struct glh_snapshot_holding *held =
            glh_index_get(part->builder->holdings, GLH_KEY(snapshot, object));
        held->snapshot = snapshot;
        held->holding.object = object;
        held->holding.live_bytes += row->live_bytes;
    }
}

static uint32_t add_moment(struct glh_builder *builder, uint64_t time_ns)
{
    struct glh_snapshot snapshot = {.time_ns = time_ns, .holdings = builder->empty};
    return g_array_append_val(builder->profile->snapshots, snapshot)->len - 1;
}

static void add_as_taken(struct glh_part *part)
{
    const GArray *rows = part->recording->heap_rows;
    for (size_t i = 0; i < rows->len; i++) {
        const struct glh_heap_row *row = &g_array_index(rows, struct glh_heap_row, i);
        if (row->owner == 0 && is_in_window(&part->profile->window, row->time_ns))
            add_rows(part, i, add_moment(part->builder, row->time_ns));
    }
}

static void add_common_moments(struct glh_builder *builder)
{
    const glh_profile *profile = builder->profile;
    uint64_t from = profile->window.from_ns;
    uint64_t to = MIN(profile->window.to_ns ?: UINT64_MAX, profile->wall_ns);
    for (uint64_t i = 0; i < COMMON_MOMENTS && from < to; i++)
        add_moment(builder, from + (to - from) / (COMMON_MOMENTS - 1) * i);
}

static void add_at_common_moments(struct glh_part *part)
{
    const GArray *rows = part->recording->heap_rows, *moments = part->profile->snapshots;
    const struct glh_process *process = part->process;
    if (moments->len == 0)
        add_common_moments(part->builder);
    size_t next = 0, latest = SIZE_MAX;
    for (uint32_t i = 0; i < moments->len; i++) {
        uint64_t time_ns = g_array_index(moments, struct glh_snapshot, i).time_ns;
        if (time_ns < process->start_ns || time_ns - process->start_ns > process->wall_ns)
            continue;
        for (; next < rows->len; next++) {
            const struct glh_heap_row *row = &g_array_index(rows, struct glh_heap_row, next);
            if (row->owner == 0 && row->time_ns > time_ns - process->start_ns)
                break;
            latest = row->owner == 0 ? next : latest;
        }
        if (latest != SIZE_MAX)
            add_rows(part, latest, i);
    }
}

void glh_snapshots_add(struct glh_part *part)
{
    if (part->profile->processes->len == 1)
        add_as_taken(part);
    else if (part->recording->heap_rows->len)
        add_at_common_moments(part);
}

static int compare_holdings(const void *left_pointer, const void *right_pointer)
{
    const struct glh_holding *left = left_pointer, *right = right_pointer;
    return GLH_ORDER(right->live_bytes, left->live_bytes)
               ?: GLH_ORDER(left->object->index, right->object->index);
}

static int compare_times(const void *left, const void *right)
{
    return GLH_ORDER(((const struct glh_snapshot *)left)->time_ns,
                     ((const struct glh_snapshot *)right)->time_ns);
}

void glh_snapshots_finish(struct glh_builder *builder)
{
    GArray *snapshots = builder->profile->snapshots;
    GLH_EACH_POINTER (struct glh_snapshot_holding, held, builder->holdings->records) {
        struct glh_snapshot *snapshot =
            &g_array_index(snapshots, struct glh_snapshot, held->snapshot);
        if (held->holding.object->index != UINT32_MAX)
            glh_builder_append(builder, &snapshot->holdings, &held->holding, sizeof held->holding);
    }
    GLH_EACH (struct glh_snapshot, snapshot, snapshots)
        g_array_sort(snapshot->holdings, compare_holdings);
    g_array_sort(snapshots, compare_times);
}
