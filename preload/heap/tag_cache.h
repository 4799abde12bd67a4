/* What a thread needs to tag and count the small blocks that it has lately met: their codes and its
 * own counters. Only a thread that is inside a hook may use its cache. */
#pragma once
#include "preload/heap/counters.h"
#include "preload/heap/heap.h"

/* Under --light a slot holds back this many allocations or frees from the counters, at most. */
enum { GLH_LIGHT_BATCH = 128 };

GLH_INLINE uint16_t *glh_slot_offset(struct glh_tag_cache *cache, uint32_t tag)
{
    return &cache->by_tag[tag * 0x9e3779b1U >> (32 - __builtin_ctz(GLH_COUNT_OF(cache->by_tag)))];
}

GLH_INLINE struct glh_tag_slot *glh_slot_at(struct glh_tag_cache *cache, size_t offset)
{
    struct glh_tag_slot *slot = (struct glh_tag_slot *)((char *)cache->slots + offset);
    __asm__("" : "+r"(slot)); /* or gcc works the address out anew for each member */
    return GLH_KNOWN_NONZERO(slot);
}

GLH_INLINE size_t glh_offset_for_code(uint32_t code)
{
    return (code & (GLH_TAG_SLOTS - 1) * 2) * (sizeof(struct glh_tag_slot) / 2);
}

/* NULL if there is none. `tag` is not 0. */
GLH_INLINE struct glh_tag_slot *glh_slot_for_tag(struct glh_tag_cache *cache, uint32_t tag)
{
    struct glh_tag_slot *slot = glh_slot_at(cache, *glh_slot_offset(cache, tag));
    return GLH_LIKELY(slot->tag == tag) ? slot : NULL;
}

/* NULL if there is none, or if the code is not that of a block at `start`, which has no odd bits.
 */
GLH_INLINE struct glh_tag_slot *glh_slot_for_code(struct glh_tag_cache *cache, uint32_t code,
                                                  uintptr_t start)
{
    struct glh_tag_slot *slot = glh_slot_at(cache, glh_offset_for_code(code));
    return GLH_LIKELY(code && slot->code == (uint16_t)(code ^ glh_half_of(start))) ? slot : NULL;
}

/* For a block with its code, which the thread comes near. One that the fast paths cannot take is
 * left out. */
void glh_tag_cache_add(struct glh_thread_state *thread, const struct glh_live_block *block,
                       struct glh_owner_counters *counters);

/* Adds what the slot holds back to its counters, and to the calling thread's growth. */
GLH_RARE void glh_slot_settle(struct glh_tag_slot *slot);

/* The same for all of a thread's slots. If it is running, its latest batches may be miscounted. */
void glh_tag_cache_settle(struct glh_thread_state *thread);
