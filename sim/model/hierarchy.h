/* Three levels of cache and a TLB. A miss fills every level that it passes, a write is treated as
 * a read, and no level knows what another evicts. Needs no libc. */
#pragma once
#include "sim/model/cache.h"

/* Told of each line that an access touches in each level, L1 first. */
typedef void glh_observer(void *data, enum glh_sim_level level, uint64_t line,
                          struct glh_lookup lookup);

enum { GLH_MAX_WAITING = 32 };

struct glh_hierarchy {
    uint64_t clock;
    glh_observer *observer; /* may be NULL */
    void *observer_data;
    struct glh_far_cache l2, l3;
    struct glh_near_cache l1, tlb;

    /* Misses of L1 that have yet to go further. */
    struct glh_waiting waiting[GLH_MAX_WAITING];
    size_t waiting_count;
};

struct glh_outcome {
    enum glh_sim_level level; /* the slowest that served a line of the access */
    bool tlb_miss;
    uint8_t age; /* these two are of a hit in L3: see struct glh_far_cache */
    uint16_t idle;
};

/* `first` is GLH_CACHE_L1 for data, or GLH_CACHE_CODE for instructions. `hierarchy` is zeroed. */
void glh_hierarchy_init(struct glh_hierarchy *hierarchy, const struct glh_geometry *geometry,
                        enum glh_cache_name first);
void glh_hierarchy_destroy(struct glh_hierarchy *hierarchy);

/* The bytes from `first` to `last`, both included. */
struct glh_outcome glh_hierarchy_access(struct glh_hierarchy *hierarchy, uint64_t first,
                                        uint64_t last);

/* The same without an observer, for a loop. It returns whether the TLB missed, and counts the level
 * in `levels` by the next glh_hierarchy_flush, which must come before any other kind of access.
 * Misses that go on together wait for the real memory together. */
bool glh_hierarchy_access_later(struct glh_hierarchy *hierarchy, uint64_t first, uint64_t last,
                                uint64_t levels[GLH_SIM_LEVELS]);
void glh_hierarchy_flush(struct glh_hierarchy *hierarchy);

/* Does what glh_hierarchy_access would for most hits in both L1 and the TLB, without the observer,
 * or else does nothing and returns false. A loop keeps `*clock` and the shifts in registers. */
static inline bool glh_hierarchy_try_hit(struct glh_hierarchy *hierarchy, uint64_t first,
                                         uint64_t last, unsigned line_shift, unsigned page_shift,
                                         uint64_t *clock)
{
    struct glh_way *line = glh_near_predict(&hierarchy->l1, first >> line_shift);
    struct glh_way *page = glh_near_predict(&hierarchy->tlb, first >> page_shift);
    if (line->line != first >> line_shift || page->line != first >> page_shift ||
        (first ^ last) >> line_shift)
        return false;
    line->used_at = page->used_at = glh_tick(clock);
    return true;
}
