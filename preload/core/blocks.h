/* The map of heap blocks. Most are small, and have a code from the palette, filed under the granule
 * in which they start. Larger blocks are ranges.
 *
 * Each byte of the codes has a plane of its own, whose leaves are mapped as codes need them. A
 * large heap is mostly made of a few kinds of block, and then takes one byte for each granule.
 *
 * A block's entry is written only by the thread that holds the block. The first byte is written
 * last, and it alone is cleared. */
#pragma once
#include "preload/core/palette.h"
#include "preload/core/ranges.h"

enum {
    GLH_TAG_TABLES = 3,  /* each has half the granule of the one before */
    GLH_TINY_BYTES = 25, /* two smaller blocks could start in one granule of the first */
};

struct glh_blocks {
    /* 0 for glibc, whose blocks lie at least a granule apart, and otherwise GLH_TINY_BYTES. */
    uint64_t tiny_below;
    struct glh_sparse planes[GLH_TAG_TABLES][GLH_CODE_BYTES];
    struct glh_ranges large;
};

GLH_INLINE unsigned glh_table_for(const struct glh_blocks *blocks, uint64_t bytes)
{
    return bytes >= blocks->tiny_below ? 0 : bytes > 8 ? 1 : 2;
}

/* The bits of a block's start that its tag has. Only a block without them takes the fast paths. */
GLH_INLINE uintptr_t glh_odd_bits(unsigned table)
{
    return table < 2 ? 15 : 7;
}

/* For each table, the branch (8 GiB of the first) in which a thread last met a block. It spares two
 * steps of the search. Only a thread that is inside a hook may use its own. */
struct glh_near_codes {
    uintptr_t start; /* UINTPTR_MAX until there is one */
    uint8_t **first_bytes, **second_bytes;
};

/* A place in a table's first two planes, whose leaves may be NULL. */
struct glh_code_place {
    uint8_t *first_bytes, *second_bytes;
    size_t index;
};

GLH_INLINE bool glh_is_near(const struct glh_near_codes *near, unsigned table, uintptr_t start)
{
    return !((start ^ near[table].start) &
             (-(1ULL << (GLH_TAG_SHIFT - table + GLH_BRANCH_BITS)) | glh_odd_bits(table)));
}

/* Moves to the block's branch. False if that has no codes, or the block is at an odd place. */
GLH_INLINE bool glh_come_near(const struct glh_blocks *blocks, struct glh_near_codes *near,
                              unsigned table, uintptr_t start)
{
    if (GLH_LIKELY(glh_is_near(near, table, start)))
        return true;
    void ***first = GLH_LOAD(blocks->planes[table][0].branches);
    unsigned shift = GLH_TAG_SHIFT - table + GLH_BRANCH_BITS;
    uint64_t branch = start >> shift;
    if (start & (-(1ULL << GLH_ADDRESS_BITS) | glh_odd_bits(table)) || !first ||
        !GLH_LOAD(first[branch]))
        return false;
    near[table] = (struct glh_near_codes){branch << shift, (uint8_t **)first[branch],
                                          (uint8_t **)blocks->planes[table][1].branches[branch]};
    return true;
}

GLH_INLINE struct glh_code_place glh_near_place(const struct glh_near_codes *near, unsigned table,
                                                uintptr_t start)
{
    size_t index = (start ^ near[table].start) >> (GLH_TAG_SHIFT - table);
    return (struct glh_code_place){GLH_LOAD(near[table].first_bytes[index / GLH_LEAF_ENTRIES]),
                                   GLH_LOAD(near[table].second_bytes[index / GLH_LEAF_ENTRIES]),
                                   index % GLH_LEAF_ENTRIES};
}

/* The first two bytes of the code there. The first is 0 if there is none. */
GLH_INLINE uint32_t glh_code_in(struct glh_code_place place)
{
    if (GLH_UNLIKELY(!place.first_bytes))
        return 0;
    uint32_t code = GLH_PEEK(place.first_bytes[place.index]);
    if (GLH_UNLIKELY(place.second_bytes))
        code |= GLH_PEEK(place.second_bytes[place.index]) << 8;
    return code;
}

/* For a block that is near, and its tag's code of one or two bytes. False, having done nothing, if
 * it needs a new leaf. */
GLH_INLINE bool glh_put_code(const struct glh_near_codes *near, unsigned table, uintptr_t start,
                             uint32_t code)
{
    struct glh_code_place place = glh_near_place(near, table, start);
    code += glh_half_of(start);
    if (GLH_UNLIKELY(!place.first_bytes))
        return false;
    if (GLH_UNLIKELY(place.second_bytes))
        GLH_STORE(place.second_bytes[place.index], (uint8_t)(code >> 8));
    else if (GLH_UNLIKELY(code > UINT8_MAX))
        return false;
    GLH_STORE(place.first_bytes[place.index], (uint8_t)code);
    return true;
}

/* Returns the block's code, or 0 if there is no room. See glh_code_for. */
uint32_t glh_blocks_add_tag(struct glh_blocks *blocks, uintptr_t start, uint32_t tag, bool is_busy);

/* Sets the block's code. False if there is no memory for its entry. */
GLH_INLINE bool glh_blocks_add(struct glh_blocks *blocks, struct glh_live_block *block,
                               bool is_busy)
{
    uintptr_t odd = block->start & glh_odd_bits(glh_table_for(blocks, block->bytes));
    block->code = block->bytes < GLH_SMALL_BYTES
                      ? glh_blocks_add_tag(blocks, block->start,
                                           glh_tag_of(block->context, odd, block->bytes), is_busy)
                      : 0;
    return block->code || glh_ranges_add(&blocks->large, *block);
}

/* Removes and returns the block that begins at `start`. */
struct glh_live_block glh_blocks_take(struct glh_blocks *blocks, uintptr_t start);

/* The block that holds an address. A block of no bytes holds its start. */
struct glh_live_block glh_blocks_find(const struct glh_blocks *blocks, uintptr_t address);

/* Visits every block, in no particular order. */
bool glh_blocks_visit(const struct glh_blocks *blocks, glh_block_visitor *visit, void *context);
