#include "sim/model/invalidate.h"

/* The lines of a range of bytes, and how many sets they fall in. */
struct lines {
    uint64_t first, last, sets;
};

static struct lines lines_of(const struct glh_layout *layout, uint64_t first, uint64_t last)
{
    first >>= layout->line_shift;
    last >>= layout->line_shift;
    return (struct lines){first, last,
                          last - first < layout->sets ? last - first + 1 : layout->sets};
}

static void invalidate_near(struct glh_near_cache *cache, uint64_t first, uint64_t last)
{
    const struct glh_layout *layout = &cache->layout;
    struct lines lines = lines_of(layout, first, last);
    cache->can_rule_out = false; /* lines no longer leave in order */
    for (uint64_t i = 0; i < lines.sets; i++) {
        struct glh_way *set = cache->slots + glh_set_of(layout, lines.first + i) * layout->ways;
        for (struct glh_way *way = set; way < set + layout->ways; way++)
            if (way->line >= lines.first && way->line <= lines.last)
                *way = (struct glh_way){UINT64_MAX, 0};
    }
}

static int age_of(const struct glh_way_group *set, int way)
{
    return set[way / GLH_LANE_COUNT].ages[way % GLH_LANE_COUNT] ^ way;
}

static void make_oldest(struct glh_way_group *set, int ways, int chosen)
{
    int chosen_age = age_of(set, chosen);
    for (int way = 0; way < ways; way++) {
        int age = way == chosen ? ways - 1 : age_of(set, way) - (age_of(set, way) > chosen_age);
        set[way / GLH_LANE_COUNT].ages[way % GLH_LANE_COUNT] = (int8_t)(age ^ way);
    }
}

static void invalidate_far(struct glh_far_cache *cache, uint64_t first, uint64_t last)
{
    if (cache->many_ways) {
        invalidate_near(cache->many_ways, first, last);
        return;
    }
    const struct glh_layout *layout = &cache->layout;
    struct lines lines = lines_of(layout, first, last);
    for (uint64_t i = 0; i < lines.sets; i++) {
        uint64_t set = glh_set_of(layout, lines.first + i),
                 *held = cache->lines + set * layout->ways;
        for (int way = 0; way < (int)layout->ways; way++) {
            if (!held[way] || ~held[way] < lines.first || ~held[way] > lines.last)
                continue;
            held[way] = 0;
            make_oldest(cache->groups + set * glh_far_groups(layout), (int)layout->ways, way);
        }
    }
}

void glh_hierarchy_invalidate(struct glh_hierarchy *hierarchy, uint64_t first, uint64_t last)
{
    invalidate_near(&hierarchy->l1, first, last);
    invalidate_far(&hierarchy->l2, first, last);
    invalidate_far(&hierarchy->l3, first, last);
}
