/* Holds the block map against a plain list, under seeded random work. */
#include <glib.h>

#include "preload/core/blocks.h"
#include "tests/unit/unit.h"

enum { MODEL_BLOCKS = 300, STEPS = 20000 };

struct world {
    struct glh_blocks map;
    struct glh_live_block model[MODEL_BLOCKS];
    GRand *random;
    uint64_t alignment, least_extent;
};

static uint64_t below(struct world *world, uint64_t limit)
{
    return ((uint64_t)g_rand_int(world->random) << 32 | g_rand_int(world->random)) % limit;
}

static uint64_t extent_of(const struct world *world, struct glh_live_block block)
{
    return MAX(block.bytes, world->least_extent);
}

static struct glh_live_block model_find(const struct world *world, uintptr_t address)
{
    for (const struct glh_live_block *block = world->model; block < world->model + MODEL_BLOCKS;
         block++)
        if (block->context && address - block->start < MAX(block->bytes, 1))
            return *block;
    return (struct glh_live_block){0};
}

static bool is_free(const struct world *world, struct glh_live_block wanted)
{
    for (const struct glh_live_block *block = world->model; block < world->model + MODEL_BLOCKS;
         block++)
        if (block->context && block->start < wanted.start + extent_of(world, wanted) &&
            wanted.start < block->start + extent_of(world, *block))
            return false;
    return true;
}

/* Sizes of every magnitude, mostly small; often right behind another block, or round the edge of a
 * leaf and a branch. */
static struct glh_live_block random_block(struct world *world)
{
    uint64_t bytes = below(world, 1ULL << (1 + below(world, below(world, 4) ? 10 : 41)));
    struct glh_live_block other = world->model[below(world, MODEL_BLOCKS)];
    uintptr_t start = other.context && below(world, 3)
                          ? other.start + extent_of(world, other)
                          : ((1 + below(world, 8)) << 43) - below(world, 2000);
    start = (start + world->alignment - 1) & -world->alignment;
    return (struct glh_live_block){start, MAX(bytes, world->alignment == 1),
                                   1 + (uint32_t)below(world, (1 << GLH_CONTEXT_BITS) - 1)};
}

static void assert_same(struct glh_live_block found, struct glh_live_block expected)
{
    assert_int_equal(found.context, expected.context);
    if (expected.context) {
        assert_int_equal(found.start, expected.start);
        assert_int_equal(found.bytes, expected.bytes);
    }
}

static void look_round(struct world *world, struct glh_live_block block)
{
    uintptr_t end = block.start + block.bytes;
    uintptr_t addresses[] = {block.start - 1, block.start, end - 1, end,
                             block.start + below(world, block.bytes + 1)};
    for (size_t i = 0; i < G_N_ELEMENTS(addresses); i++)
        assert_same(glh_blocks_find(&world->map, addresses[i]), model_find(world, addresses[i]));
}

static bool strike_out(struct glh_live_block block, void *context)
{
    struct world *world = context;
    assert_same(block, model_find(world, block.start));
    for (size_t i = 0; i < MODEL_BLOCKS; i++)
        if (world->model[i].start == block.start)
            world->model[i].context = 0;
    return true;
}

static void agree(uint64_t alignment, uint64_t least_extent)
{
    struct world world = {.map.tiny_below = least_extent < GLH_TAG_GRANULE ? GLH_TINY_BYTES : 0,
                          .random = g_rand_new_with_seed((guint32)alignment),
                          .alignment = alignment,
                          .least_extent = least_extent};
    for (int step = 0; step < STEPS; step++) {
        struct glh_live_block *slot = &world.model[below(&world, MODEL_BLOCKS)], block = *slot;
        if (block.context) {
            if (block.bytes > 8)
                assert_int_equal(glh_blocks_take(&world.map, block.start + 8).context, 0);
            assert_same(glh_blocks_take(&world.map, block.start), block);
            slot->context = 0;
        } else if (is_free(&world, block = random_block(&world))) {
            assert_true(glh_blocks_add(&world.map, &block, below(&world, 2)));
            *slot = block;
        }
        look_round(&world, block);
    }
    glh_blocks_visit(&world.map, strike_out, &world);
    for (size_t i = 0; i < MODEL_BLOCKS; i++)
        assert_int_equal(world.model[i].context, 0);
    g_rand_free(world.random);
}

static void blocks_as_glibc_lays_them(void **state)
{
    (void)state;
    agree(16, 32);
}

static void blocks_eight_bytes_apart(void **state)
{
    (void)state;
    agree(8, 8);
}

static void blocks_at_any_address(void **state)
{
    (void)state;
    agree(1, 1);
}

enum { RACERS = 4, RANGES = 200 };

static struct glh_ranges mappings = {.is_scattered = true};

/* Each thread has ranges of its own, which lie between those of the others. */
static void *race(void *number)
{
    GRand *random = g_rand_new_with_seed(GPOINTER_TO_UINT(number));
    uint32_t contexts[RANGES] = {0};
    size_t faults = 0;
    for (uint32_t step = 1; step <= STEPS; step++) {
        int index = g_rand_int_range(random, 0, RANGES);
        uintptr_t start = (uintptr_t)(1 + index * RACERS + GPOINTER_TO_INT(number)) << 30;
        faults += glh_ranges_find(&mappings, start + 99, start + 100).context != contexts[index];
        if (g_rand_boolean(random)) {
            faults += glh_ranges_take(&mappings, start).context != contexts[index];
            contexts[index] = 0;
        } else {
            faults += !glh_ranges_add(&mappings, (struct glh_live_block){start, 100, step});
            contexts[index] = step;
        }
    }
    g_rand_free(random);
    return GSIZE_TO_POINTER(faults);
}

static void threads_share_the_tree(void **state)
{
    (void)state;
    GThread *threads[RACERS];
    for (int i = 0; i < RACERS; i++)
        threads[i] = g_thread_new(NULL, race, GINT_TO_POINTER(i));
    for (int i = 0; i < RACERS; i++)
        assert_null(g_thread_join(threads[i]));
}

static struct glh_live_block nth_kind(uint32_t i)
{
    return (struct glh_live_block){(uintptr_t)i * 48, 1 + i % 40, i};
}

/* Each leaf gets short codes first, and then longer ones beside them and over them. */
static void codes_of_every_length_share_a_leaf(void **state)
{
    (void)state;
    static struct glh_blocks map;
    enum { COUNT = 200000 };
    uint32_t by_length[GLH_CODE_BYTES + 1] = {0};
    for (uint32_t i = 1; i <= COUNT; i++) {
        struct glh_live_block block = nth_kind(i);
        assert_true(glh_blocks_add(&map, &block, i < 50));
        by_length[glh_code_bytes(block.code)]++;
    }
    assert_true(by_length[1] == 49 && by_length[2] > 10000 && by_length[3] > 100000);
    for (uint32_t i = 1; i <= COUNT; i++) {
        struct glh_live_block other = nth_kind(1 + i % 49);
        other.start = nth_kind(i).start;
        assert_same(glh_blocks_take(&map, other.start), nth_kind(i));
        assert_true(glh_blocks_add(&map, &other, false));
        assert_same(glh_blocks_find(&map, other.start), other);
    }
}

static void a_busy_context_takes_one_byte_for_each_granule(void **state)
{
    (void)state;
    static struct glh_blocks map;
    const uintptr_t leaf_bytes = GLH_LEAF_ENTRIES * GLH_TAG_GRANULE;
    for (uintptr_t start = 0; start < 4 * leaf_bytes; start += 48) {
        struct glh_live_block block = {leaf_bytes + start, 40, 999999};
        assert_true(glh_blocks_add(&map, &block, start > 1000));
    }
    for (uint64_t leaf = 1; leaf <= 4; leaf++)
        assert_int_equal(!glh_sparse_find(&map.planes[0][1], leaf * GLH_LEAF_ENTRIES, 1), leaf > 1);
}

int main(void)
{
    /* They share the palette, so the first two come before its short codes are gone. */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_busy_context_takes_one_byte_for_each_granule),
        cmocka_unit_test(codes_of_every_length_share_a_leaf),
        cmocka_unit_test(blocks_as_glibc_lays_them),
        cmocka_unit_test(blocks_eight_bytes_apart),
        cmocka_unit_test(blocks_at_any_address),
        cmocka_unit_test(threads_share_the_tree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
