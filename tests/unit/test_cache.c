/* The cache model against the plainest LRU that could be written, on seeded random accesses. */
#include <glib.h>

#include "sim/model/hierarchy.h"
#include "tests/unit/unit.h"

enum { GEOMETRIES = 150, ACCESSES = 4000, RECENT = 32 };

/* Each set is a queue of lines, the latest first. */
struct plain {
    struct glh_shape shape;
    GQueue *sets;
};

static bool plain_touch(struct plain *cache, uint64_t address)
{
    uint64_t line = address / cache->shape.line_bytes;
    GQueue *set = &cache->sets[line % glh_shape_sets(cache->shape)];
    bool hit = g_queue_remove(set, GSIZE_TO_POINTER(line));
    g_queue_push_head(set, GSIZE_TO_POINTER(line));
    if (set->length > cache->shape.ways)
        g_queue_pop_tail(set);
    return hit;
}

static struct glh_outcome plain_access(struct plain *caches, uint64_t first, uint64_t last)
{
    struct glh_outcome outcome = {0};
    uint64_t page = caches[GLH_CACHE_TLB].shape.line_bytes, line = caches[0].shape.line_bytes;
    for (uint64_t at = first / page; at <= last / page; at++)
        outcome.tlb_miss |= !plain_touch(&caches[GLH_CACHE_TLB], at * page);
    for (uint64_t at = first / line; at <= last / line; at++) {
        enum glh_sim_level level = GLH_SIM_L1;
        while (level < GLH_SIM_DRAM && !plain_touch(&caches[level], at * line))
            level++;
        outcome.level = MAX(outcome.level, level);
    }
    return outcome;
}

static struct glh_geometry random_geometry(GRand *random)
{
    struct glh_geometry geometry = {0};
    uint64_t line = 16 << g_rand_int_range(random, 0, 3);
    for (int cache = 0; cache <= GLH_CACHE_TLB; cache++) {
        uint64_t ways = (uint64_t)g_rand_int_range(random, 1, 10 * cache + 13);
        uint64_t sets =
            (uint64_t)g_rand_int_range(random, 1, cache == GLH_CACHE_TLB ? 4 : 5 << cache);
        line = cache == GLH_CACHE_TLB ? 512 : line << g_rand_int_range(random, 0, 2);
        geometry.caches[cache] = (struct glh_shape){sets * ways * line, ways, line};
    }
    return geometry;
}

/* Mixes reuse, addresses that share a entry, and ones that differ only in their highest bits. */
static uint64_t random_address(GRand *random, const uint64_t *recent, uint64_t span)
{
    uint64_t earlier = recent[g_rand_int_range(random, 0, RECENT)];
    switch (g_rand_int_range(random, 0, 8)) {
    case 0:
        return earlier ^ (uint64_t)g_rand_int_range(random, 1, 4) << 18;
    case 1:
        return earlier ^ 1ULL << g_rand_int_range(random, 32, 64);
    case 2:
    case 3:
    case 4:
        return earlier;
    default:
        return g_rand_int(random) % span;
    }
}

static bool is_quick_hit(struct glh_hierarchy *model, uint64_t first, uint64_t last)
{
    return glh_hierarchy_try_hit(model, first, last, model->l1.layout.line_shift,
                                 model->tlb.layout.line_shift, &model->clock);
}

/* Counts the access in `levels` in any of the model's three ways, and returns the TLB's miss. */
static bool model_access(struct glh_hierarchy *model, uint64_t first, uint64_t last,
                         bool is_at_once, uint64_t *levels)
{
    if (is_at_once) {
        glh_hierarchy_flush(model);
        struct glh_outcome outcome = glh_hierarchy_access(model, first, last);
        levels[outcome.level]++;
        return outcome.tlb_miss;
    }
    if (!is_quick_hit(model, first, last))
        return glh_hierarchy_access_later(model, first, last, levels);
    levels[GLH_SIM_L1]++;
    return false;
}

static void compare_on(GRand *random, struct glh_geometry geometry, uint64_t *served)
{
    g_autofree struct glh_hierarchy *model = g_new0(struct glh_hierarchy, 1);
    glh_hierarchy_init(model, &geometry, GLH_CACHE_L1);
    struct plain caches[GLH_CACHE_TLB + 1];
    for (int i = 0; i <= GLH_CACHE_TLB; i++)
        caches[i] =
            (struct plain){geometry.caches[i], g_new0(GQueue, glh_shape_sets(geometry.caches[i]))};
    uint64_t recent[RECENT] = {0}, levels[ACCESSES][GLH_SIM_LEVELS] = {0};
    uint64_t expected_levels[ACCESSES][GLH_SIM_LEVELS] = {0};
    for (int i = 0; i < ACCESSES; i++) {
        uint64_t first = random_address(random, recent, geometry.caches[GLH_CACHE_L3].bytes);
        uint64_t last = first + (i % 500 < 250 ? 0 : (1U << g_rand_int_range(random, 0, 7)) - 1);
        recent[i % RECENT] = first;
        struct glh_outcome expected = plain_access(caches, first, last);
        assert_int_equal(model_access(model, first, last, i % 1000 < 200, levels[i]),
                         expected.tlb_miss);
        expected_levels[i][expected.level]++;
        served[expected.level]++;
    }
    glh_hierarchy_flush(model);
    assert_memory_equal(levels, expected_levels, sizeof levels);
    for (int i = 0; i <= GLH_CACHE_TLB; i++) {
        for (uint64_t set = 0; set < glh_shape_sets(caches[i].shape); set++)
            g_queue_clear(&caches[i].sets[set]);
        g_free(caches[i].sets);
    }
    glh_hierarchy_destroy(model);
}

static void agrees_with_plain_lru(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    uint64_t served[GLH_SIM_LEVELS] = {0};
    for (int i = 0; i < GEOMETRIES; i++)
        compare_on(random, random_geometry(random), served);
    for (int level = 0; level < GLH_SIM_LEVELS; level++)
        assert_true(served[level] > GEOMETRIES * ACCESSES / 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_plain_lru)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
