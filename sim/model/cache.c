#include "sim/model/cache.h"

#include "sim/model/memory.h"

#define NO_LINE UINT64_MAX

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
    cache->slots = glh_sim_allocate(slot_count(&cache->layout) * sizeof *cache->slots);
    for (size_t slot = 0; slot < slot_count(&cache->layout); slot++)
        cache->slots[slot].line = NO_LINE;
    for (size_t hint = 0; hint < GLH_HINTS; hint++)
        cache->hints[hint] = cache->slots;
}

void glh_near_destroy(struct glh_near_cache *cache)
{
    glh_sim_free(cache->slots, slot_count(&cache->layout) * sizeof *cache->slots);
}

struct glh_touch glh_near_search(struct glh_near_cache *cache, uint64_t line, uint64_t now)
{
    struct glh_way *way = cache->slots + glh_set_of(&cache->layout, line) * cache->layout.ways;
    struct glh_way *end = way + cache->layout.ways, *chosen = way;
    for (uint64_t oldest = UINT64_MAX; way < end && way->line != line; way++) {
        bool is_older = way->used_at < oldest;
        oldest = is_older ? way->used_at : oldest;
        chosen = is_older ? way : chosen;
    }
    bool hit = way < end;
    chosen = hit ? way : chosen;
    *chosen = (struct glh_way){line, now};
    cache->hints[line % GLH_HINTS] = chosen;
    return (struct glh_touch){(uint32_t)(chosen - cache->slots), hit};
}

static size_t state_bytes(const struct glh_far_cache *cache)
{
    return cache->layout.sets * cache->groups * 2 * sizeof *cache->state;
}

void glh_far_init(struct glh_far_cache *cache, struct glh_shape shape)
{
    cache->layout = layout_of(shape);
    cache->groups = (cache->layout.ways + GLH_LANE_COUNT - 1) / GLH_LANE_COUNT;
    cache->state = glh_sim_allocate(state_bytes(cache));
    cache->lines = glh_sim_allocate(slot_count(&cache->layout) * sizeof *cache->lines);
}

void glh_far_destroy(struct glh_far_cache *cache)
{
    glh_sim_free(cache->state, state_bytes(cache));
    glh_sim_free(cache->lines, slot_count(&cache->layout) * sizeof *cache->lines);
}

/* Never 0, which empty ways have. */
static int16_t print_of(uint64_t line)
{
    return (int16_t)((line * 0x9e3779b97f4a7c15ULL) >> 48 | 1);
}

/* Returns the way that holds the line, or -1. */
static int find_way(const glh_lanes *state, uint32_t groups, const uint64_t *lines, uint64_t line)
{
    for (uint32_t group = 0; group < groups; group++) {
        for (unsigned alike = glh_lanes_true(state[2 * group] == print_of(line)); alike;
             alike &= alike - 1) {
            int way = (int)group * GLH_LANE_COUNT + __builtin_ctz(alike);
            if (lines[way] == ~line)
                return way;
        }
    }
    return -1;
}

/* A set's ages are a permutation of its ways. They are stored exclusive-ored with the way, so that
 * zeroed memory is a valid set; lanes past the last way keep ages that are never reached.
 * Makes the way that has this age the youngest, and returns it. */
static int renew(glh_lanes *state, uint32_t groups, int16_t age, int16_t print)
{
    glh_lanes ways = {0, 1, 2, 3, 4, 5, 6, 7};
    unsigned found = 0;
    for (uint32_t group = 0; group < groups; group++, state += 2, ways += GLH_LANE_COUNT) {
        glh_lanes ages = state[1] ^ ways, is_chosen = ages == age;
        state[0] = (state[0] & ~is_chosen) | (is_chosen & print);
        state[1] = ((ages - (ages < age)) & ~is_chosen) ^ ways;
        unsigned lane = glh_lanes_true(is_chosen);
        found |= (group << GLH_LANE_COUNT | lane) & -(lane != 0);
    }
    return (int)(found >> GLH_LANE_COUNT) * GLH_LANE_COUNT + __builtin_ctz(found);
}

struct glh_touch glh_far_touch(struct glh_far_cache *cache, uint64_t line)
{
    uint64_t set = glh_set_of(&cache->layout, line), first_slot = set * cache->layout.ways;
    glh_lanes *state = cache->state + set * cache->groups * 2;
    int held = find_way(state, cache->groups, cache->lines + first_slot, line);
    int age = held < 0 ? (int)cache->layout.ways - 1
                       : state[held / GLH_LANE_COUNT * 2 + 1][held % GLH_LANE_COUNT] ^ held;
    uint64_t slot =
        first_slot + (uint64_t)renew(state, cache->groups, (int16_t)age, print_of(line));
    cache->lines[slot] = ~line;
    return (struct glh_touch){(uint32_t)slot, held >= 0};
}
