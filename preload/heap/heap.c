#include "preload/heap/heap.h"

#include "preload/core/thread_state.h"
#include "preload/heap/counters.h"

enum {
    MOST_SNAPSHOTS = 128,
    MOST_ROWS = 512,
    FILE_BYTES_A_ROW = 32 * 1024, /* so that all the snapshots take about a tenth of the file */
    LONE_BATCH = 32 * 1024,
    LEAST_BATCH = 1024,
    WIDEST_SWING = 16 * 1024,
    SWING_BYTES_A_TURN = 4,
    TICKS_BETWEEN_CLOCKS = 1 << 21, /* about a millisecond */
    NS_PER_COUNTERS = 50000,        /* between snapshots: keeps their cost under 1% */
};

static const uint64_t first_interval_ns = 10 * GLH_MILLISECOND;

static struct {
    _Alignas(64) int64_t total;
    int64_t peak;
    _Alignas(64) uint64_t clock_ticks, clock_ns; /* when the clock was last read */
    uint64_t due_ns;
    uint32_t last_snapshot;
    bool busy;
} heap;

void glh_heap_start(void)
{
    heap = (__typeof__(heap)){0};
}

/* No context has this id. */
enum { END_OF_LIST = GLH_ALLOCATORS_OWN };

/* Lists the contexts that hold heap blocks, each with its live bytes in snapshot_bytes. */
static struct glh_context *list_holders(void)
{
    uint32_t holders = END_OF_LIST;
    for (uint32_t number = 1, count = glh_counters_total(); number <= count; number++) {
        const struct glh_owner_counters *counters = glh_counters_at(number);
        int64_t held =
            counters ? (int64_t)(GLH_LOAD(counters->bytes) - GLH_LOAD(counters->freed_bytes)) : 0;
        struct glh_context *context = held ? glh_context_with_id(counters->owner) : NULL;
        if (!context || !glh_is_heap_origin(context->origin))
            continue;
        if (!context->next_in_snapshot) {
            context->snapshot_bytes = 0;
            context->next_in_snapshot = holders;
            holders = context->id;
        }
        context->snapshot_bytes += held;
    }
    return glh_context_with_id(holders);
}

static struct glh_context *next_holder(const struct glh_context *context)
{
    return glh_context_with_id(context->next_in_snapshot);
}

/* The power of two from which the contexts are few enough to have a row each. */
static int64_t least_listed_bytes(const struct glh_context *holders)
{
    uint32_t by_magnitude[64] = {0};
    for (const struct glh_context *context = holders; context; context = next_holder(context))
        if (context->snapshot_bytes > 0)
            by_magnitude[63 - __builtin_clzll((uint64_t)context->snapshot_bytes)]++;
    uint64_t room = GLH_MIN(glh_output.bytes / FILE_BYTES_A_ROW, MOST_ROWS);
    unsigned magnitude = 62;
    for (; magnitude > 0 && by_magnitude[magnitude - 1] <= room; magnitude--)
        room -= by_magnitude[magnitude - 1];
    return 1LL << magnitude;
}

static void write_row(uint32_t snapshot, uint32_t context, uint64_t now_ns, int64_t bytes)
{
    struct glh_heap_row row = {snapshot, context, now_ns, (uint64_t)GLH_MAX(bytes, 0)};
    glh_write_heap_row(&glh_output.writer, &row);
}

static void write_rows(uint32_t snapshot, uint64_t now_ns)
{
    struct glh_context *holders = list_holders();
    int64_t total = 0, least = least_listed_bytes(holders);
    for (struct glh_context *context = holders, *next; context; context = next) {
        if (context->snapshot_bytes >= least)
            write_row(snapshot, context->id, now_ns, context->snapshot_bytes);
        total += context->snapshot_bytes;
        next = next_holder(context);
        context->next_in_snapshot = 0;
    }
    write_row(snapshot, 0, now_ns, total);
}

void glh_heap_snapshot(void)
{
    if (GLH_SWAP(heap.busy, true))
        return;
    const uint32_t *thinning = &glh_output.writer.header->thinning[GLH_SERIES_HEAP];
    if (heap.last_snapshot >> *thinning >= MOST_SNAPSHOTS)
        glh_writer_thin(&glh_output.writer, GLH_SERIES_HEAP, *thinning);
    /* Numbers go in steps that put every new snapshot in a lane that is kept. */
    heap.last_snapshot += 1U << *thinning;
    uint64_t now_ns = glh_now_ns();
    write_rows(heap.last_snapshot, now_ns);
    heap.due_ns = now_ns + GLH_MAX(first_interval_ns << *thinning,
                                   (uint64_t)glh_counters_total() * NS_PER_COUNTERS);
    GLH_STORE(heap.busy, false);
}

void glh_heap_tick(void)
{
    uint64_t ticks = glh_ticks();
    if (ticks - GLH_LOAD(heap.clock_ticks) < TICKS_BETWEEN_CLOCKS)
        return;
    GLH_STORE(heap.clock_ticks, ticks);
    GLH_STORE(heap.clock_ns, glh_now_ns());
    if (heap.clock_ns >= heap.due_ns)
        glh_heap_snapshot();
}

/* A lone thread can afford to find the peak to within 0.1%. Several leave under 1% of it
 * unpublished. One whose growth turns thousands of times in small swings earns a few KiB more,
 * which keeps it off the shared line. */
static void set_batch(struct glh_thread_state *thread, int64_t growth, int64_t total, int64_t peak)
{
    if (glh_is_single_threaded()) {
        thread->least_growth = -GLH_MAX(total / 16, LONE_BATCH);
        thread->most_growth = GLH_MIN(-thread->least_growth, peak - total + peak / 1024);
        return;
    }
    bool is_swing = (growth < 0) != thread->was_shrinking && growth < 2 * WIDEST_SWING &&
                    growth > -2 * WIDEST_SWING;
    thread->was_shrinking = growth < 0;
    thread->swing_bytes =
        is_swing ? GLH_MIN(thread->swing_bytes + SWING_BYTES_A_TURN, WIDEST_SWING)
                 : thread->swing_bytes - GLH_MIN(thread->swing_bytes, SWING_BYTES_A_TURN / 4);
    thread->most_growth =
        GLH_MAX(peak / (128 * (int64_t)glh_thread_records()), LEAST_BATCH) + thread->swing_bytes;
    thread->least_growth = -thread->most_growth;
}

void glh_heap_publish(struct glh_thread_state *thread)
{
    int64_t growth = thread->growth;
    int64_t total = GLH_ADD(heap.total, growth), peak = GLH_LOAD(heap.peak);
    thread->growth = 0;
    glh_heap_tick();
    while (total > peak && !GLH_SWAP_IF(heap.peak, &peak, total)) {
    }
    if (total > peak) {
        glh_counters_note_peak();
        glh_set_figure(GLH_PEAK_BYTES, (uint64_t)total);
        glh_set_figure(GLH_PEAK_NS, GLH_LOAD(heap.clock_ns));
        if (total >= GLH_NOTABLE_BYTES)
            glh_output_want();
    }
    set_batch(thread, growth, total, GLH_MAX(total, peak));
}

void glh_heap_renew_peak(struct glh_thread_state *thread)
{
    glh_heap_publish(thread);
    if (GLH_LOAD(heap.total) >= GLH_LOAD(heap.peak))
        glh_counters_note_peak();
}
