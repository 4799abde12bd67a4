/* The load is the kernel's, inside a system call. One of ours could fault, since another thread can
 * unmap the page at any time, and Intel's processors do not wait for a prefetch. */
#include "preload/sample/probe.h"

#include <sys/resource.h>

#include "format/metadata.h"
#include "preload/core/output.h"
#include "preload/core/state.h"
#include "preload/core/system.h"
#include "preload/heap/contexts.h"

enum {
    /* The sampled line has just been fetched, so one from 64 entries, a quarter second, ago. */
    LEAST_AGE = 64,
    NS_AN_ENTRY = 3900000,
    CALIBRATION_ROUNDS = 33,
    LAST_CALIBRATION = 64,
    UNREADABLE = -1,
};

static int64_t dram_ticks; /* a slower load came from DRAM */
static uint32_t calibrated_in, probes_made;

static int64_t ticks_to_read(uintptr_t address)
{
    uint64_t start = glh_ticks_in_order();
    bool is_readable = glh_can_read(address);
    return is_readable ? (int64_t)(glh_ticks_in_order() - start) : UNREADABLE;
}

/* How much longer the line takes than one in L1. The other is on the same page, which takes the
 * TLB and the system call's own misses out of it. */
static int64_t extra_ticks(uintptr_t address)
{
    uintptr_t line = address & -(uintptr_t)GLH_LINE_BYTES, other = line ^ GLH_SMALLEST_PAGE / 2;
    if (ticks_to_read(other) == UNREADABLE)
        return UNREADABLE;
    int64_t before = ticks_to_read(other), timed = ticks_to_read(line),
            after = ticks_to_read(other);
    if (before == UNREADABLE || timed == UNREADABLE || after == UNREADABLE)
        return UNREADABLE;
    return GLH_MAX(timed - GLH_MIN(before, after), 0);
}

/* Three fifths of a flushed line's time, since the last-level cache takes under half. That is the
 * lower quartile, as a busy memory spreads the times upwards. */
static int64_t measure_threshold(void)
{
    static _Alignas(GLH_LARGEST_PAGE) volatile char page[GLH_SMALLEST_PAGE];
    int64_t sorted[CALIBRATION_ROUNDS];
    page[0] = 1;
    for (int round = 0; round < CALIBRATION_ROUNDS; round++) {
        uintptr_t line =
            (uintptr_t)page + (uintptr_t)round * 7 * GLH_LINE_BYTES % GLH_SMALLEST_PAGE;
        glh_evict_line((const void *)line);
        int64_t ticks = extra_ticks(line);
        int at = round;
        for (; at > 0 && sorted[at - 1] > ticks; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = ticks;
    }
    return sorted[CALIBRATION_ROUNDS / 4] * 3 / 5;
}

/* A busy moment makes memory look slower, and DRAM would then pass for cache for the whole run. So
 * it is measured at the 1st, 2nd, 4th... probe, and the least stands. */
static void calibrate(void)
{
    if (GLH_SWAP(calibrated_in, glh_process.generation) != glh_process.generation)
        dram_ticks = probes_made = 0;
    uint32_t number = GLH_ADD(probes_made, 1);
    if (number & (number - 1) || number > LAST_CALIBRATION)
        return;
    int64_t ticks = measure_threshold(), least = GLH_LOAD(dram_ticks);
    if (ticks <= 0 || (least && least <= ticks))
        return;
    GLH_STORE(dram_ticks, ticks);
    glh_output_metadata(GLH_META_DRAM_TICKS, NULL, (uint64_t)ticks);
}

/* A block's context; for a global, whose bounds we do not know, the instruction. 0 for the rest. */
static uint64_t object_of(const struct glh_sample *sample)
{
    if (sample->recovery == GLH_ADDRESS_OBJECT_ONLY)
        return 0;
    if (sample->target == GLH_TARGET_GLOBAL)
        return sample->instruction << GLH_CONTEXT_BITS;
    /* A read of a mapped file may wait for a disk, and one of a device may act. */
    const struct glh_context *context =
        sample->target == GLH_TARGET_BLOCK ? glh_context_with_id(sample->owner) : NULL;
    return context && !context->maps_files ? context->id : 0;
}

static bool is_still_there(const struct glh_probe_entry *entry, const struct glh_sample *sample)
{
    enum glh_layer layer;
    if (sample->target == GLH_TARGET_GLOBAL) {
        struct glh_loaded_module *module = glh_module_at(entry->address);
        return module && module->record.id == sample->owner;
    }
    if (glh_block_at(entry->address, &layer).context != sample->owner)
        return false;
    if (layer != GLH_LAYER_POOL)
        return true;
    const struct glh_context *mapper = glh_context_with_id(
        glh_ranges_find(&glh_process.mappings, entry->address, entry->address + 1).context);
    return !mapper || !mapper->maps_files;
}

/* Each entry serves once, since the probe itself fetches the line. */
static uintptr_t take_old_address(struct glh_probe_history *history, uint64_t object,
                                  const struct glh_sample *sample)
{
    const size_t capacity = GLH_COUNT_OF(history->entries);
    for (uint64_t age = LEAST_AGE; age <= GLH_MIN(history->count, capacity); age++) {
        struct glh_probe_entry *entry = &history->entries[(history->count - age) % capacity];
        if (entry->object != object)
            continue;
        entry->object = 0;
        if (is_still_there(entry, sample))
            return entry->address;
    }
    return 0;
}

/* The tick that takes a sample may also give the core to another task, and the signal then comes
 * after that task has wiped the caches. */
static bool was_preempted(struct glh_probe_history *history)
{
    struct rusage usage = {0};
    GLH_SYSCALL(__NR_getrusage, RUSAGE_THREAD, &usage);
    long before = history->preemptions;
    history->preemptions = usage.ru_nivcsw;
    return usage.ru_nivcsw != before;
}

void glh_probe(struct glh_probe_history *history, struct glh_sample *sample)
{
    /* Entries age by CPU time, so that a high rate does not probe lines that are still fresh. */
    history->unlisted_ns += sample->period;
    if (history->unlisted_ns < NS_AN_ENTRY)
        return;
    history->unlisted_ns = 0;
    uint64_t object = object_of(sample);
    uintptr_t address =
        !was_preempted(history) && object ? take_old_address(history, object, sample) : 0;
    history->entries[history->count++ % GLH_COUNT_OF(history->entries)] =
        (struct glh_probe_entry){sample->address, object};
    if (!address)
        return;
    calibrate();
    int64_t ticks = extra_ticks(address), threshold = GLH_LOAD(dram_ticks);
    if (ticks != UNREADABLE && threshold > 0) {
        sample->latency = (uint32_t)GLH_MIN(ticks, UINT32_MAX);
        sample->residency = ticks > threshold ? GLH_IN_DRAM : GLH_IN_CACHE;
    }
}
