/* Exact counts of allocations, from each thread's counters to objects and the whole heap. */
#include "report/analysis/build/builder.h"

/* One object in one process. */
struct subtotal {
    glh_object *object;
    struct glh_heap_counts counts;
    uint32_t snapshot;
    uint64_t snapshot_bytes;
};

/* A live file's counters are read one after the other, so a difference can come out negative. */
static uint64_t at_least_zero(uint64_t difference)
{
    return (int64_t)difference < 0 ? 0 : difference;
}

static void add_counters(struct glh_part *part, const struct glh_owner_counters *counters)
{
    struct glh_part_owner *owner = glh_index_get(part->owners, GLH_KEY(counters->owner));
    struct glh_owner_counters *sum = &owner->sum;
    owner->id = counters->owner;
    sum->most_bytes = owner->counter_sets++ ? 0 : counters->most_bytes;
    sum->allocations += counters->allocations;
    sum->bytes += counters->bytes;
    sum->frees += counters->frees;
    sum->freed_bytes += counters->freed_bytes;
    sum->bytes_at_peak += counters->peak_epoch == part->recording->header.peak_epoch
                              ? counters->bytes_at_peak
                              : counters->bytes - counters->freed_bytes;
    sum->largest_block = MAX(sum->largest_block, counters->largest_block);
}

static struct glh_heap_counts counts_of(const struct glh_part_owner *owner, bool is_heap)
{
    const struct glh_owner_counters *sum = &owner->sum;
    struct glh_heap_counts counts = {
        .allocations = sum->allocations,
        .bytes = sum->bytes,
        .frees = sum->frees,
        .live_blocks = at_least_zero(sum->allocations - sum->frees),
        .live_bytes = at_least_zero(sum->bytes - sum->freed_bytes),
        .peak_bytes = MAX(at_least_zero(sum->most_bytes), sum->largest_block),
        .bytes_at_peak = is_heap ? at_least_zero(sum->bytes_at_peak) : 0,
        .largest_block = sum->largest_block};
    counts.allocations_from[owner->origin] = sum->allocations;
    return counts;
}

/* Leaves the peak to the caller, since those of the parts may lie apart in time. */
static void add_counts(struct glh_heap_counts *sum, const struct glh_heap_counts *more)
{
    sum->allocations += more->allocations;
    sum->bytes += more->bytes;
    sum->frees += more->frees;
    sum->live_blocks += more->live_blocks;
    sum->live_bytes += more->live_bytes;
    sum->bytes_at_peak += more->bytes_at_peak;
    sum->largest_block = MAX(sum->largest_block, more->largest_block);
    for (size_t i = 0; i < G_N_ELEMENTS(sum->allocations_from); i++)
        sum->allocations_from[i] += more->allocations_from[i];
}

static void raise_peak(struct glh_heap_counts *counts, uint64_t bytes)
{
    counts->peak_bytes = MAX(counts->peak_bytes, bytes);
}

static void add_owner(struct glh_part_owner *owner, glh_index *subtotals,
                      struct glh_heap_counts *heap)
{
    bool is_heap = owner->origin <= GLH_FROM_REALLOC;
    struct glh_heap_counts counts = counts_of(owner, is_heap);
    struct subtotal *subtotal = glh_index_get(subtotals, GLH_KEY(owner->object));
    subtotal->object = owner->object;
    add_counts(&subtotal->counts, &counts);
    raise_peak(&subtotal->counts, counts.peak_bytes);
    if (is_heap) {
        add_counts(heap, &counts);
        raise_peak(heap, counts.peak_bytes);
    }
    owner->stack->allocations += counts.allocations;
    owner->stack->bytes += counts.bytes;
    owner->bytes_at_peak = counts.bytes_at_peak;
    owner->stack->live_blocks += counts.live_blocks;
    owner->stack->live_bytes += counts.live_bytes;
    owner->stack->bytes_at_peak += counts.bytes_at_peak;
}

static void raise_peaks_to_snapshots(struct glh_part *part, glh_index *subtotals,
                                     struct glh_heap_counts *heap)
{
    GLH_EACH (const struct glh_heap_row, row, part->recording->heap_rows) {
        if (row->owner == 0) {
            raise_peak(heap, row->live_bytes);
            continue;
        }
        struct subtotal *subtotal =
            glh_index_find(subtotals, GLH_KEY(glh_part_owner(part, row->owner)->object));
        if (!subtotal)
            continue;
        if (subtotal->snapshot != row->snapshot)
            subtotal->snapshot_bytes = 0;
        subtotal->snapshot = row->snapshot;
        subtotal->snapshot_bytes += row->live_bytes;
        raise_peak(&subtotal->counts, subtotal->snapshot_bytes);
    }
}

static void add_process(struct glh_heap_counts *sum, struct glh_heap_counts *process)
{
    raise_peak(process, MAX(process->live_bytes, process->bytes_at_peak));
    add_counts(sum, process);
    raise_peak(sum, process->peak_bytes);
}

void glh_heap_counts_add(struct glh_part *part)
{
    g_autoptr(glh_index) subtotals = glh_index_new(sizeof(struct subtotal));
    struct glh_heap_counts heap = {.peak_bytes = part->process->peak_bytes};
    GLH_EACH (const struct glh_owner_counters, counters, part->recording->counters)
        add_counters(part, counters);
    GLH_EACH_POINTER (struct glh_part_owner, owner, part->owners->records)
        if (owner->sum.allocations && !owner->is_listed)
            add_owner(glh_part_owner(part, owner->id), subtotals, &heap);
    raise_peaks_to_snapshots(part, subtotals, &heap);
    GLH_EACH_POINTER (struct subtotal, subtotal, subtotals->records) {
        add_process(&subtotal->object->heap, &subtotal->counts);
        if (subtotal->object->kind != GLH_OBJECT_HEAP)
            glh_snapshots_hold(part, subtotal->object, subtotal->counts.peak_bytes);
    }
    add_process(&part->profile->heap, &heap);
    part->process->peak_bytes = heap.peak_bytes;
}
