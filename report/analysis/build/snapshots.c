/* The heap over time, by object, and the peak of several processes' sum. */
#include "report/analysis/build/builder.h"
#include "report/analysis/profile/heap.h"

/* Processes take their snapshots at different times, so several are added at common moments: evenly
 * over the run and over the window, and at the largest processes' own peaks. */
enum { EVEN_MOMENTS = 256, PEAK_MOMENTS = 64 };

static bool is_in_window(const struct glh_run_window *window, uint64_t time_ns)
{
    return time_ns >= window->from_ns && (!window->to_ns || time_ns <= window->to_ns);
}

static struct glh_snapshot *snapshot_at(const glh_profile *profile, uint32_t index)
{
    return &g_array_index(profile->snapshots, struct glh_snapshot, index);
}

static void hold(struct glh_builder *builder, struct glh_snapshot_holding more)
{
    struct glh_snapshot_holding *held =
        glh_index_get(builder->holdings, GLH_KEY(more.snapshot, more.object, more.stack));
    more.bytes += held->bytes;
    *held = more;
}

static void hold_for_owner(struct glh_part *part, uint32_t snapshot, uint32_t id, uint64_t bytes)
{
    const struct glh_part_owner *owner = glh_part_owner(part, id);
    hold(part->builder,
         (struct glh_snapshot_holding){snapshot, owner->object, owner->stack, bytes});
}

/* Adds the recording's snapshot that starts at row `first` to one of the profile's. */
static void add_rows(struct glh_part *part, size_t first, uint32_t snapshot)
{
    const GArray *rows = part->recording->heap_rows;
    const struct glh_heap_row *row = &g_array_index(rows, struct glh_heap_row, first);
    snapshot_at(part->profile, snapshot)->live_bytes += row->live_bytes;
    for (size_t i = first + 1; i < rows->len && (++row)->owner; i++)
        hold_for_owner(part, snapshot, row->owner, row->live_bytes);
}

static void add_own_peak(struct glh_part *part, uint32_t snapshot)
{
    snapshot_at(part->profile, snapshot)->live_bytes += part->process->peak_bytes;
    GLH_EACH_POINTER (struct glh_part_owner, owner, part->owners->records)
        if (owner->bytes_at_peak)
            hold_for_owner(part, snapshot, owner->id, owner->bytes_at_peak);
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
        if (row->owner == 0)
            add_rows(part, i, add_moment(part->builder, row->time_ns));
    }
}

static void add_even_moments(struct glh_builder *builder, uint64_t from, uint64_t to)
{
    for (uint64_t i = 0; i < EVEN_MOMENTS && from < to; i++)
        add_moment(builder, from + (to - from) / (EVEN_MOMENTS - 1) * i);
}

static int largest_peak_first(const void *left, const void *right)
{
    const struct glh_process *a = left, *b = right;
    return GLH_ORDER(b->peak_bytes, a->peak_bytes);
}

static int compare_times(const void *left, const void *right)
{
    return GLH_ORDER(((const struct glh_snapshot *)left)->time_ns,
                     ((const struct glh_snapshot *)right)->time_ns);
}

static uint64_t peak_moment(const struct glh_process *process)
{
    return process->start_ns + MIN(process->peak_ns, process->wall_ns);
}

static const GArray *common_moments(struct glh_builder *builder)
{
    const glh_profile *profile = builder->profile;
    const struct glh_run_window *window = &profile->window;
    if (profile->snapshots->len)
        return profile->snapshots;
    add_even_moments(builder, 0, profile->wall_ns);
    if (window->from_ns || window->to_ns)
        add_even_moments(builder, window->from_ns,
                         MIN(window->to_ns ?: UINT64_MAX, profile->wall_ns));
    g_autoptr(GArray) processes = g_array_copy(profile->processes);
    g_array_sort(processes, largest_peak_first);
    for (guint i = 0; i < MIN(processes->len, PEAK_MOMENTS); i++)
        add_moment(builder, peak_moment(&g_array_index(processes, struct glh_process, i)));
    g_array_sort(profile->snapshots, compare_times);
    return profile->snapshots;
}

static bool is_alive(const struct glh_process *process, uint64_t time_ns)
{
    return time_ns >= process->start_ns && time_ns - process->start_ns <= process->wall_ns;
}

static void add_at_common_moments(struct glh_part *part)
{
    const GArray *rows = part->recording->heap_rows, *moments = common_moments(part->builder);
    const struct glh_process *process = part->process;
    size_t next = 0, latest = SIZE_MAX;
    for (uint32_t i = 0; i < moments->len; i++) {
        uint64_t time_ns = snapshot_at(part->profile, i)->time_ns;
        if (!is_alive(process, time_ns))
            continue;
        for (; next < rows->len; next++) {
            const struct glh_heap_row *row = &g_array_index(rows, struct glh_heap_row, next);
            if (row->owner == 0 && row->time_ns > time_ns - process->start_ns)
                break;
            latest = row->owner == 0 ? next : latest;
        }
        if (time_ns == peak_moment(process) || rows->len == 0)
            add_own_peak(part, i);
        else if (latest != SIZE_MAX)
            add_rows(part, latest, i);
    }
}

void glh_snapshots_add(struct glh_part *part)
{
    if (part->profile->processes->len == 1)
        add_as_taken(part);
    else if (part->process->peak_bytes)
        add_at_common_moments(part);
}

void glh_snapshots_hold(struct glh_part *part, glh_object *object, uint64_t bytes)
{
    if (part->profile->processes->len == 1)
        return;
    for (uint32_t i = 0, count = common_moments(part->builder)->len; i < count; i++)
        if (is_alive(part->process, snapshot_at(part->profile, i)->time_ns))
            hold(part->builder, (struct glh_snapshot_holding){i, object, NULL, bytes});
}

/* Each object's holdings in each snapshot, whatever their stacks. */
static glh_index *by_object(const struct glh_builder *builder)
{
    glh_index *sums = glh_index_new(sizeof(struct glh_snapshot_holding));
    GLH_EACH_POINTER (struct glh_snapshot_holding, held, builder->holdings->records) {
        struct glh_snapshot_holding *sum =
            glh_index_get(sums, GLH_KEY(held->snapshot, held->object));
        *sum = (struct glh_snapshot_holding){held->snapshot, held->object, held->stack,
                                             sum->bytes + held->bytes};
    }
    return sums;
}

void glh_snapshots_find_peaks(struct glh_builder *builder)
{
    glh_profile *profile = builder->profile;
    profile->peak_ns = g_array_index(profile->processes, struct glh_process, 0).peak_ns;
    if (profile->processes->len == 1 || profile->snapshots->len == 0)
        return;
    uint32_t top = glh_heap_series_top(profile->snapshots);
    profile->peak_ns = snapshot_at(profile, top)->time_ns;
    profile->heap.bytes_at_peak = snapshot_at(profile, top)->live_bytes;
    profile->heap.peak_bytes = MAX(profile->heap.peak_bytes, profile->heap.bytes_at_peak);
    GLH_EACH_POINTER (struct glh_object_stack, stack, builder->allocation_stacks->records)
        stack->counts.bytes_at_peak = stack->object->heap.bytes_at_peak = 0;
    GLH_EACH_POINTER (struct glh_snapshot_holding, held, builder->holdings->records) {
        if (held->snapshot == top && held->stack) {
            held->stack->bytes_at_peak += held->bytes;
            held->object->heap.bytes_at_peak += held->bytes;
        }
    }
    g_autoptr(glh_index) sums = by_object(builder);
    GLH_EACH_POINTER (struct glh_snapshot_holding, sum, sums->records)
        sum->object->heap.peak_bytes = MAX(sum->object->heap.peak_bytes, sum->bytes);
}

static int compare_holdings(const void *left_pointer, const void *right_pointer)
{
    const struct glh_holding *left = left_pointer, *right = right_pointer;
    return GLH_ORDER(right->live_bytes, left->live_bytes)
               ?: GLH_ORDER(left->object->index, right->object->index);
}

void glh_snapshots_finish(struct glh_builder *builder)
{
    glh_profile *profile = builder->profile;
    g_autoptr(glh_index) sums = by_object(builder);
    GLH_EACH_POINTER (struct glh_snapshot_holding, sum, sums->records) {
        struct glh_holding holding = {sum->object, sum->bytes};
        if (sum->stack && sum->object->index != UINT32_MAX)
            glh_builder_append(builder, &snapshot_at(profile, sum->snapshot)->holdings, &holding,
                               sizeof holding);
    }
    guint kept = 0;
    GLH_EACH (struct glh_snapshot, snapshot, profile->snapshots) {
        g_array_sort(snapshot->holdings, compare_holdings);
        if (profile->heap.peak_bytes && is_in_window(&profile->window, snapshot->time_ns))
            *snapshot_at(profile, kept++) = *snapshot;
    }
    g_array_sort(g_array_set_size(profile->snapshots, kept), compare_times);
}
