#include "sim/model/cache.h"

#include "sim/model/memory.h"

#define NO_LINE UINT64_MAX

/* For code whose loops unroll once an argument is a constant. */
#define SPECIALISED static inline __attribute__((always_inline))

static struct glh_layout layout_of(struct glh_shape shape)
{
    return (struct glh_layout){glh_shape_sets(shape), (uint32_t)shape.ways,
                               (uint32_t)__builtin_ctzll(shape.line_bytes)};
}

static size_t slot_count(const struct glh_layout *layout)
{
    return layout->sets * layout->ways;
}

void glh_near_init(struct glh_near_cache *cache, struct glh_shape shape)
{
    cache->layout = layout_of(shape);
    cache->can_rule_out = GLH_PREDICTIONS % cache->layout.sets == 0;
    cache->slots = glh_sim_allocate(slot_count(&cache->layout) * sizeof *cache->slots);
    for (size_t slot = 0; slot < slot_count(&cache->layout); slot++)
        cache->slots[slot].line = NO_LINE;
    for (size_t entry = 0; entry < GLH_PREDICTIONS; entry++)
        cache->predictions[entry] = cache->slots;
}

void glh_near_destroy(struct glh_near_cache *cache)
{
    glh_sim_free(cache->slots, slot_count(&cache->layout) * sizeof *cache->slots);
}

static inline uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* The least time in a set, plus its way. Four chains of comparisons run side by side. */
SPECIALISED uint64_t oldest_in(const struct glh_way *set, uint32_t ways)
{
    uint64_t oldest[4] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
#pragma GCC unroll 12
    for (uint32_t way = 0; way < ways; way++)
        oldest[way % 4] = least(oldest[way % 4], set[way].used_at + way);
    __asm__("" : "+r"(oldest[0]), "+r"(oldest[1]), "+r"(oldest[2])); /* or gcc makes one chain */
    return least(least(oldest[0], oldest[1]), least(oldest[2], oldest[3]));
}

SPECIALISED struct glh_lookup search_ways(struct glh_near_cache *cache, uint64_t line, uint64_t now,
                                          uint32_t ways)
{
    uint32_t first_slot = (uint32_t)glh_set_of(&cache->layout, line) * ways, way = 0;
    struct glh_way *set = cache->slots + first_slot;
    /* The line that was last predicted here shared this one's set, and was used after it. If that
     * one has been evicted, so has this. */
    if (cache->can_rule_out && (glh_near_predict(cache, line)->line ^ line) % GLH_PREDICTIONS)
        way = ways;
#pragma GCC unroll 12
    for (; way < ways; way++)
        if (set[way].line == line)
            break;
    bool hit = way < ways;
    if (!hit)
        way = oldest_in(set, ways) % GLH_MAX_WAYS;
    set[way] = (struct glh_way){line, now};
    cache->predictions[line % GLH_PREDICTIONS] = &set[way];
    return (struct glh_lookup){first_slot + way, hit};
}

struct glh_lookup glh_near_search(struct glh_near_cache *cache, uint64_t line, uint64_t now)
{
    switch (cache->layout.ways) {
    case 8:
        return search_ways(cache, line, now, 8);
    case 12:
        return search_ways(cache, line, now, 12);
    default:
        return search_ways(cache, line, now, cache->layout.ways);
    }
}

static size_t group_bytes(const struct glh_layout *layout)
{
    return layout->sets * glh_far_groups(layout) * sizeof(struct glh_way_group);
}

void glh_far_init(struct glh_far_cache *cache, struct glh_shape shape)
{
    *cache = (struct glh_far_cache){layout_of(shape)};
    if (shape.ways > GLH_MANY_WAYS) {
        cache->many_ways = glh_sim_allocate(sizeof *cache->many_ways);
        glh_near_init(cache->many_ways, shape);
    } else {
        cache->groups = glh_sim_allocate(group_bytes(&cache->layout));
        cache->lines = glh_sim_allocate(slot_count(&cache->layout) * sizeof *cache->lines);
    }
}

void glh_far_destroy(struct glh_far_cache *cache)
{
    if (cache->many_ways) {
        glh_near_destroy(cache->many_ways);
        glh_sim_free(cache->many_ways, sizeof *cache->many_ways);
    } else {
        glh_sim_free(cache->groups, group_bytes(&cache->layout));
        glh_sim_free(cache->lines, slot_count(&cache->layout) * sizeof *cache->lines);
    }
}

/* Never 0, which empty ways have. */
static int16_t partial_tag(uint64_t line)
{
    return (int16_t)((line * 0x9e3779b97f4a7c15ULL) >> 48 | 1);
}

/* Returns the way that holds the line, or -1. */
SPECIALISED int find_way(const struct glh_way_group *set, int groups, const uint64_t *lines,
                         uint64_t line)
{
    int16_t tag = partial_tag(line);
    uint32_t matches = 0;
#pragma GCC unroll 2
    for (int i = 0; i < groups; i++)
        matches |= glh_true_halves(set[i].tags[0] == tag, set[i].tags[1] == tag)
                   << i * GLH_LANE_COUNT;
    for (; matches; matches &= matches - 1)
        if (lines[__builtin_ctz(matches)] == ~line)
            return __builtin_ctz(matches);
    return -1;
}

/* A set's ages are a permutation of its ways. They are stored exclusive-ored with the way, so that
 * zeroed memory is a valid set; lanes past the last way keep ages that are never reached.
 * Makes the way that has this age the youngest, and returns it. */
SPECIALISED int make_most_recent(struct glh_way_group *set, int groups, int8_t age)
{
    glh_bytes ways = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    uint32_t chosen = 0;
#pragma GCC unroll 2
    for (int i = 0; i < groups; i++) {
        glh_bytes ages = set[i].ages ^ ways, is_chosen = (glh_bytes)(ages == age);
        set[i].ages = ((ages - (glh_bytes)(ages < age)) & ~is_chosen) ^ ways;
        chosen |= glh_true_bytes(is_chosen) << i * GLH_LANE_COUNT;
        ways += GLH_LANE_COUNT;
    }
    return __builtin_ctz(chosen);
}

static inline struct glh_lookup stamped(struct glh_far_cache *cache, uint32_t slot, bool hit)
{
    if (cache->used_at) {
        cache->last_idle = cache->now - cache->used_at[slot];
        cache->used_at[slot] = cache->now;
    }
    return (struct glh_lookup){slot, hit};
}

SPECIALISED struct glh_lookup access_groups(struct glh_far_cache *cache, uint64_t line, int groups)
{
    uint64_t number = glh_set_of(&cache->layout, line);
    uint32_t first_slot = (uint32_t)number * cache->layout.ways;
    struct glh_way_group *set = cache->groups + number * groups;
    int held = find_way(set, groups, cache->lines + first_slot, line);
    if (held >= 0) {
        cache->last_age = set[held / GLH_LANE_COUNT].ages[held % GLH_LANE_COUNT] ^ held;
        make_most_recent(set, groups, (int8_t)cache->last_age);
        return stamped(cache, first_slot + held, true);
    }
    uint32_t way = make_most_recent(set, groups, (int8_t)(cache->layout.ways - 1));
    set[way / GLH_LANE_COUNT].tags[way / 8 % 2][way % 8] = partial_tag(line);
    cache->lines[first_slot + way] = ~line;
    return stamped(cache, first_slot + way, false);
}

struct glh_lookup glh_far_access(struct glh_far_cache *cache, uint64_t line)
{
    if (cache->layout.ways <= GLH_LANE_COUNT)
        return access_groups(cache, line, 1);
    if (cache->layout.ways <= GLH_MANY_WAYS)
        return access_groups(cache, line, 2);
    return glh_near_access(cache->many_ways, line, glh_tick(&cache->clock));
}

SPECIALISED size_t sift(struct glh_far_cache *cache, struct glh_waiting *accesses, size_t count,
                        int level, const struct glh_far_cache *next, int groups)
{
    size_t misses = 0;
    for (size_t i = 0; i < count; i++) {
        struct glh_waiting access = accesses[i];
        uint64_t line = access.address >> cache->layout.line_shift;
        if ((groups ? access_groups(cache, line, groups) : glh_far_access(cache, line)).hit) {
            access.levels[level]++;
            continue;
        }
        accesses[misses++] = access;
        if (next)
            glh_far_prefetch(next, access.address >> next->layout.line_shift);
    }
    return misses;
}

/* Copies stay in registers, where the stores of the loop cannot change them. */
size_t glh_far_sift(struct glh_far_cache *cache, struct glh_waiting *accesses, size_t count,
                    int level, const struct glh_far_cache *next)
{
    if (cache->many_ways)
        return sift(cache, accesses, count, level, next, 0);
    struct glh_far_cache copy = *cache, next_copy = next ? *next : copy;
    if (cache->layout.ways > GLH_LANE_COUNT)
        return sift(&copy, accesses, count, level, next ? &next_copy : NULL, 2);
    return next ? sift(&copy, accesses, count, level, &next_copy, 1)
                : sift(&copy, accesses, count, level, NULL, 1);
}
