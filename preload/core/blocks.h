/* The map of heap blocks. Most are small, and have a tag: a context, a size, and where in its
 * granule the block starts. Programs use few different tags, so the map holds only a 16-bit code
 * for each 32 bytes of heap, and a palette holds the tags. Larger blocks are ranges.
 *
 * A block's entry is written only by the thread that holds the block. */
#pragma once
#include "preload/core/ranges.h"

enum {
    GLH_TAG_SIZE_BITS = 9,
    GLH_SMALL_BYTES = 1 << GLH_TAG_SIZE_BITS, /* smaller blocks have tags */
    GLH_TAG_SHIFT = 5,
    GLH_TAG_GRANULE = 1 << GLH_TAG_SHIFT,
    GLH_TAG_TABLES = 3,  /* each has half the granule of the one before */
    GLH_TINY_BYTES = 25, /* two smaller blocks could start in one granule of the first */
    GLH_CODE_BITS = 16,
    GLH_CODE_PROBES = 8,
    GLH_CODE_STEP = 4, /* under --light, a code's last two bits say how its block is counted */
    GLH_NO_CODE = 1,   /* the palette had no room, and the tag itself is in `tags` */
};

struct glh_blocks {
    /* 0 for glibc, whose blocks lie at least a granule apart, and otherwise GLH_TINY_BYTES. */
    uint64_t tiny_below;
    bool is_light;
    struct glh_sparse codes[GLH_TAG_TABLES], tags[GLH_TAG_TABLES];
    struct glh_ranges large;
};

/* The tag of each code, or 0. It never changes once it is set. */
extern GLH_PRIVATE uint32_t glh_palette[1 << GLH_CODE_BITS];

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

/* Under --light. Neither an empty entry nor GLH_NO_CODE is. */
GLH_INLINE bool glh_code_is_uncounted(unsigned code)
{
    return code & 2;
}

GLH_INLINE unsigned glh_first_code(uint32_t tag, bool is_light, enum glh_counting counting)
{
    /* Tags that differ only in their blocks' starts share a cache line. */
    unsigned code = (tag >> 2) * 0x9e3779b1U >> (32 - GLH_CODE_BITS) ^ (tag & 3) * GLH_CODE_STEP;
    if (!is_light)
        return code;
    return counting == GLH_UNCOUNTED ? code | 2 : (code & ~3U) | (counting == GLH_COUNTED);
}

/* The 8 GiB in which a thread last met a small block, which spares it two steps of the search. Only
 * a thread that is inside a hook may use its own. */
struct glh_near_codes {
    uintptr_t start; /* of the branch; UINTPTR_MAX until there is one */
    void **leaves;
};

/* For a block at a multiple of 16 in that branch, its entry in the first table; or else NULL. */
GLH_INLINE uint16_t *glh_near_code_at(const struct glh_near_codes *near, uintptr_t start)
{
    uintptr_t offset = start ^ near->start;
    if (GLH_UNLIKELY(offset & (-(1ULL << (GLH_TAG_SHIFT + GLH_BRANCH_BITS)) | 15)))
        return NULL;
    uint16_t *leaf = GLH_LOAD(near->leaves[offset >> (GLH_TAG_SHIFT + GLH_LEAF_BITS)]);
    return GLH_LIKELY(leaf) ? &leaf[(start >> GLH_TAG_SHIFT) % GLH_LEAF_ENTRIES] : NULL;
}

/* The entry in the first table, or NULL, as for a null pointer. */
GLH_INLINE uint16_t *glh_code_at(const struct glh_blocks *blocks, struct glh_near_codes *near,
                                 uintptr_t start)
{
    uint16_t *entry = glh_near_code_at(near, start);
    if (GLH_LIKELY(entry) || start & (-(1ULL << GLH_ADDRESS_BITS) | 7))
        return entry;
    uint64_t index = start >> GLH_TAG_SHIFT, branch = index >> GLH_BRANCH_BITS;
    entry = glh_sparse_find(&blocks->codes[0], index, sizeof *entry);
    if (entry)
        *near = (struct glh_near_codes){branch << (GLH_TAG_SHIFT + GLH_BRANCH_BITS),
                                        blocks->codes[0].branches[branch]};
    return entry;
}

/* The block's code if it has one of the first two places in the palette, or 0. */
GLH_INLINE unsigned glh_usual_code(struct glh_live_block block, bool is_light)
{
    uint32_t tag = glh_tag_of(block);
    unsigned code = glh_first_code(tag, is_light, block.counting);
    if (GLH_LIKELY(GLH_PEEK(glh_palette[code]) == tag))
        return code;
    code = (uint16_t)(code + GLH_CODE_STEP);
    return GLH_PEEK(glh_palette[code]) == tag ? code : 0;
}

/* The common case of glh_blocks_add, for a block under GLH_SMALL_BYTES; false if this is another.
 */
GLH_INLINE bool glh_blocks_add_small(struct glh_blocks *blocks, struct glh_near_codes *near,
                                     struct glh_live_block block, bool is_light)
{
    uint16_t *entry = glh_code_at(blocks, near, block.start);
    if (GLH_UNLIKELY(!entry || block.bytes < blocks->tiny_below))
        return false;
    unsigned code = glh_usual_code(block, is_light);
    if (GLH_UNLIKELY(!code))
        return false;
    __atomic_store_n(entry, code, __ATOMIC_RELAXED);
    return true;
}

/* False if there is no memory for its entry, or no code for a block that is not GLH_COUNTED. */
bool glh_blocks_add(struct glh_blocks *blocks, struct glh_live_block block);

/* Removes and returns the block that begins at `start`. */
struct glh_live_block glh_blocks_take(struct glh_blocks *blocks, uintptr_t start);

/* The block that holds an address. A block of no bytes holds its start. */
struct glh_live_block glh_blocks_find(const struct glh_blocks *blocks, uintptr_t address);

/* Visits every block, in no particular order. */
bool glh_blocks_visit(const struct glh_blocks *blocks, glh_block_visitor *visit, void *context);
