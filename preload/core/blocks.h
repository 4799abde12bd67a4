/* The map of heap blocks. Most are small, and take one 32-bit tag for each 32 bytes of heap; the
 * rest are ranges. A block's entry is written only by the thread that holds the block. */
#pragma once
#include "preload/core/ranges.h"

enum {
    GLH_TAG_SIZE_BITS = 9,
    GLH_SMALL_BYTES = 1 << GLH_TAG_SIZE_BITS, /* smaller blocks have tags */
    GLH_TAG_SHIFT = 5,
    GLH_TAG_GRANULE = 1 << GLH_TAG_SHIFT,
    GLH_TINY_SHIFT = 3,
};

struct glh_blocks {
    struct glh_sparse small;
    /* glibc's blocks lie at least a granule apart. Other allocators' lie as close as 8 bytes, so
     * for those this is GLH_TAG_GRANULE, and smaller blocks have their tags in `tiny`. */
    uint64_t tiny_below;
    struct glh_sparse tiny;
    struct glh_ranges large;
};

/* A tag is a context, a size, and which 8 bytes of its granule the block starts at. */
GLH_INLINE uint32_t glh_tag_of(struct glh_live_block block)
{
    return (block.context << GLH_TAG_SIZE_BITS | (uint32_t)block.bytes) << 2 |
           (block.start >> 3 & 3);
}

GLH_INLINE struct glh_live_block glh_tagged_block(uintptr_t address, uint32_t tag)
{
    return (struct glh_live_block){(address & -(uintptr_t)GLH_TAG_GRANULE) + (tag & 3) * 8,
                                   (tag >> 2) % GLH_SMALL_BYTES, tag >> (GLH_TAG_SIZE_BITS + 2)};
}

GLH_INLINE bool glh_tag_is_for(uint32_t tag, uintptr_t start)
{
    return ((tag ^ start >> 3) & 3) == 0;
}

GLH_INLINE uint32_t *glh_small_tag_at(const struct glh_blocks *blocks, uintptr_t start)
{
    if (GLH_UNLIKELY(start & (-(1ULL << GLH_ADDRESS_BITS) | 7)))
        return NULL;
    return glh_sparse_find(&blocks->small, start >> GLH_TAG_SHIFT, sizeof(uint32_t));
}

bool glh_blocks_add_any(struct glh_blocks *blocks, struct glh_live_block block);
struct glh_live_block glh_blocks_take_rest(struct glh_blocks *blocks, uintptr_t start);

/* The common case of glh_blocks_add; false if this is another. */
GLH_INLINE bool glh_blocks_add_small(struct glh_blocks *blocks, struct glh_live_block block)
{
    if (GLH_UNLIKELY(block.bytes >= GLH_SMALL_BYTES || block.bytes < blocks->tiny_below))
        return false;
    uint32_t *tag = glh_small_tag_at(blocks, block.start);
    if (GLH_LIKELY(tag))
        __atomic_store_n(tag, glh_tag_of(block), __ATOMIC_RELAXED);
    return tag;
}

/* False if there is no memory for its entry. */
GLH_INLINE bool glh_blocks_add(struct glh_blocks *blocks, struct glh_live_block block)
{
    return GLH_LIKELY(glh_blocks_add_small(blocks, block)) || glh_blocks_add_any(blocks, block);
}

/* Removes and returns the block that begins at `start`. */
GLH_INLINE struct glh_live_block glh_blocks_take(struct glh_blocks *blocks, uintptr_t start)
{
    uint32_t *entry = glh_small_tag_at(blocks, start);
    uint32_t tag = entry ? __atomic_load_n(entry, __ATOMIC_RELAXED) : 0;
    if (GLH_UNLIKELY(!tag || !glh_tag_is_for(tag, start)))
        return glh_blocks_take_rest(blocks, start);
    __atomic_store_n(entry, 0, __ATOMIC_RELAXED);
    return glh_tagged_block(start, tag);
}

/* The block that holds an address. A block of no bytes holds its start. */
struct glh_live_block glh_blocks_find(const struct glh_blocks *blocks, uintptr_t address);

/* Visits every block, in no particular order. */
bool glh_blocks_visit(const struct glh_blocks *blocks, glh_block_visitor *visit, void *context);
