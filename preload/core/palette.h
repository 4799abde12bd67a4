/* A small block's tag is its context, its size and where in its granule it starts. Programs use few
 * different tags, so the map of blocks holds only a code for each, of one to three bytes.
 *
 * A code's last bit says which half of the granule the block starts in, and its first byte is never
 * 0. What a code stands for never changes. */
#pragma once
#include "preload/core/live_block.h"

enum {
    GLH_TAG_SIZE_BITS = 9,
    GLH_SMALL_BYTES = 1 << GLH_TAG_SIZE_BITS, /* smaller blocks have tags */
    GLH_TAG_SHIFT = 5,
    GLH_TAG_GRANULE = 1 << GLH_TAG_SHIFT,
    GLH_CODE_BYTES = 3,
    GLH_LONGEST_CODE = 0xc000, /* a code with these bits has three bytes */
};

/* But for the half, which the code has. */
GLH_INLINE uint32_t glh_tag_of(uint32_t context, uintptr_t start, uint64_t bytes)
{
    return (context * 2 + start / 8 % 2) * GLH_SMALL_BYTES + (uint32_t)bytes;
}

GLH_INLINE uint32_t glh_tag_context(uint32_t tag)
{
    return tag / GLH_SMALL_BYTES / 2;
}

GLH_INLINE uint32_t glh_tag_bytes(uint32_t tag)
{
    return tag % GLH_SMALL_BYTES;
}

GLH_INLINE unsigned glh_half_of(uintptr_t start)
{
    return start / (GLH_TAG_GRANULE / 2) % 2;
}

GLH_INLINE unsigned glh_code_bytes(uint32_t code)
{
    return (code & GLH_LONGEST_CODE) == GLH_LONGEST_CODE ? 3 : code > UINT8_MAX ? 2 : 1;
}

/* The tag's code for the first half, or 0 if there is no room for one. The shorter codes are few.
 * Only a busy context gets the last of two bytes, and gets one of a single byte only for a block
 * that lies among such codes, where that saves memory. */
uint32_t glh_code_for(uint32_t tag, bool is_busy, bool is_among_short);

void glh_code_prefetch(uint32_t tag);

/* 0 for a code that is not in use. */
uint32_t glh_tag_with_code(uint32_t code);

/* The block with that code in the granule that starts there. */
GLH_INLINE struct glh_live_block glh_coded_block(uintptr_t granule, uint32_t code)
{
    uint32_t tag = glh_tag_with_code(code);
    uintptr_t within = code % 2 * (GLH_TAG_GRANULE / 2) + tag / GLH_SMALL_BYTES % 2 * 8;
    return (struct glh_live_block){granule | within, glh_tag_bytes(tag), glh_tag_context(tag),
                                   code};
}
