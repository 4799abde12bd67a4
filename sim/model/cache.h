/* Set-associative caches with true LRU, of two designs that give the same answers. A line is an
 * address divided by the line's size, and its set is the remainder of that by the number of sets.
 */
#pragma once
#include <stdbool.h>

#include "arch_lanes.h"
#include "format/geometry.h"

struct glh_layout {
    uint64_t sets;
    uint32_t ways;
    uint32_t line_shift;
};

static inline uint64_t glh_set_of(const struct glh_layout *layout, uint64_t line)
{
    uint64_t mask = layout->sets - 1;
    return layout->sets & mask ? line % layout->sets : line & mask;
}

/* A line keeps its slot for as long as it stays. */
struct glh_lookup {
    uint32_t slot;
    uint32_t hit; /* as a bool, it would be packed into a register at some cost */
};

/* For a cache that nearly always hits. A way predictor names the slot, so that a hit in any way is
 * one comparison and one store of the time. */
enum { GLH_PREDICTIONS = 4096 };

/* The LRU clock steps by GLH_MAX_WAYS, so that time plus way is one sort key. */
static inline uint64_t glh_tick(uint64_t *clock)
{
    return *clock += GLH_MAX_WAYS;
}

struct glh_way {
    uint64_t line, used_at;
};

struct glh_near_cache {
    struct glh_layout layout;
    struct glh_way *slots;
    bool can_rule_out; /* see search_ways */
    struct glh_way *predictions[GLH_PREDICTIONS];
};

void glh_near_init(struct glh_near_cache *cache, struct glh_shape shape);
void glh_near_destroy(struct glh_near_cache *cache);

/* Where the line is, if its `line` says so. Otherwise it may be elsewhere. */
static inline struct glh_way *glh_near_predict(const struct glh_near_cache *cache, uint64_t line)
{
    return cache->predictions[line % GLH_PREDICTIONS];
}

struct glh_lookup glh_near_search(struct glh_near_cache *cache, uint64_t line, uint64_t now);

/* `now` comes from glh_tick. */
static inline struct glh_lookup glh_near_access(struct glh_near_cache *cache, uint64_t line,
                                                uint64_t now)
{
    struct glh_way *way = glh_near_predict(cache, line);
    if (way->line != line)
        return glh_near_search(cache, line, now);
    way->used_at = now;
    return (struct glh_lookup){(uint32_t)(way - cache->slots), true};
}

/* For a large cache that often misses. Each way has a partial tag and an age, which are
 * searched and updated without a branch. It takes memory only for the sets that are used. */
struct glh_way_group {
    glh_halves tags[2];
    glh_bytes ages;
};

struct glh_far_cache {
    struct glh_layout layout;
    struct glh_way_group *groups;
    uint64_t *lines;                  /* complemented, so that 0 is no line */
    struct glh_near_cache *many_ways; /* stands in, past GLH_MANY_WAYS */
    uint64_t clock;                   /* of that one */
    uint8_t last_age; /* of the last hit: how many lines of its set had been used since */

    /* If `used_at` is set, by slot: the last hit's line had been idle for this much of `now`. */
    uint32_t *used_at, now, last_idle;
};

static inline uint32_t glh_far_groups(const struct glh_layout *layout)
{
    return layout->ways > GLH_LANE_COUNT ? 2 : 1;
}

void glh_far_init(struct glh_far_cache *cache, struct glh_shape shape);
void glh_far_destroy(struct glh_far_cache *cache);
struct glh_lookup glh_far_access(struct glh_far_cache *cache, uint64_t line);

/* An access that is to be counted in `levels`, by the level that serves it. */
struct glh_waiting {
    uint64_t address;
    uint64_t *levels;
};

/* Makes the accesses in order, and counts the hits at `level`. Keeps the misses, and returns how
 * many they are. `next` is where they will go, or NULL. */
size_t glh_far_sift(struct glh_far_cache *cache, struct glh_waiting *accesses, size_t count,
                    int level, const struct glh_far_cache *next);

/* Starts to bring what a touch of this line will need into the real cache. Unless it is inlined
 * early, gcc finds that it has no effect and drops it. */
static inline __attribute__((always_inline)) void
glh_far_prefetch(const struct glh_far_cache *cache, uint64_t line)
{
    if (cache->many_ways)
        return;
    uint64_t set = glh_set_of(&cache->layout, line);
    uint32_t ways = cache->layout.ways, groups = glh_far_groups(&cache->layout);
    __builtin_prefetch(cache->groups + set * groups);
    __builtin_prefetch(&cache->groups[set * groups + groups - 1].ages);
    __builtin_prefetch(cache->lines + set * ways);
    __builtin_prefetch(cache->lines + set * ways + ways - 1);
}
