#include "sim/whatif/trials.h"

#include "sim/model/memory.h"

struct glh_trial *glh_trial_new(const struct glh_geometry *geometry,
                                const struct glh_latencies *machine)
{
    struct glh_trial *trial = glh_sim_allocate(sizeof *trial);
    glh_hierarchy_init(&trial->caches, geometry, GLH_CACHE_L1);
    trial->timing = glh_timing_new(machine, &trial->caches);
    return trial;
}

static void note_tlb_miss(struct glh_trial *trial, uint64_t address)
{
    trial->totals.tlb_misses++;
    uint64_t before = trial->timing->faults;
    glh_timing_note_page(trial->timing, address);
    trial->totals.faults += trial->timing->faults - before;
}

/* The instruction waits for the slowest of its extents. */
static void time_access(struct glh_trial *trial, const struct glh_extent *extents, size_t count)
{
    struct glh_timed_access slowest = {count ? extents->first : 0};
    if (trial->caches.waiting_count)
        glh_hierarchy_flush(&trial->caches);
    for (size_t i = 0; i < count; i++) {
        struct glh_outcome outcome =
            glh_hierarchy_access(&trial->caches, extents[i].first, extents[i].last);
        trial->totals.levels[outcome.level]++;
        if (outcome.tlb_miss)
            note_tlb_miss(trial, extents[i].first);
        if (!i || outcome.level > slowest.outcome.level)
            slowest = (struct glh_timed_access){extents[i].first, outcome};
    }
    glh_timing_add(trial->timing, slowest.address, slowest.outcome);
}

void glh_trial_access(struct glh_trial *trial, const struct glh_extent *extents, size_t count,
                      bool is_timed)
{
    if (is_timed) {
        time_access(trial, extents, count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        if (glh_hierarchy_access_later(&trial->caches, extents[i].first, extents[i].last,
                                       trial->totals.levels))
            note_tlb_miss(trial, extents[i].first);
}

void glh_trial_run(struct glh_trial *trial, const struct glh_code_path *path,
                   uint64_t wrong_guesses, uint64_t weight)
{
    uint64_t before = trial->timing->ticks;
    glh_timing_run(trial->timing, path, wrong_guesses, weight);
    trial->totals.ticks += trial->timing->ticks - before;
}

void glh_trial_mark(struct glh_trial *trial, enum glh_spared spared)
{
    glh_hierarchy_flush(&trial->caches);
    if (spared == GLH_SPARES_CALLS)
        trial->totals = trial->mark;
    if (spared == GLH_SPARES_PAGES)
        trial->totals.faults = trial->mark.faults;
    trial->mark = trial->totals;
}
