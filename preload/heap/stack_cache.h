/* A thread's cache of signatures, each copied into two cache lines together with its counters.
 *
 * The first place to look depends on the caller and the stack pointer. If the entry there is for
 * another stack, the word in which the two differ leads to the next place. */
#pragma once
#include "preload/heap/signatures.h"

/* 0 if the stack passes; otherwise the word that failed and its place, which is never 0. */
GLH_INLINE uint64_t glh_group_difference(const struct glh_check_group *group,
                                         const struct glh_hook_frame *call)
{
    typedef uint32_t __attribute__((may_alias)) half;
    /* The loads are what limits this, so one fetches four places, and one two values. */
    uint64_t words = 0, halves = 0;
#pragma GCC unroll 16
    for (unsigned i = 0; i < GLH_GROUP_CHECKS; i++, words >>= 16, halves >>= 32) {
        if (i % 4 == 0)
            __builtin_memcpy(&words, &group->words[i], sizeof words);
        if (i % 2 == 0)
            __builtin_memcpy(&halves, &group->halves[i], sizeof halves);
        __asm__("" : "+r"(words), "+r"(halves));
        uint32_t found = *(const half *)((const uintptr_t *)call + (uint16_t)words);
        if (GLH_UNLIKELY(found != (uint32_t)halves))
            return found | 1ULL << 32;
    }
    return 0;
}

GLH_INLINE uint64_t glh_stack_cache_key(const struct glh_hook_frame *call)
{
    return glh_mix(call->return_address ^ (uintptr_t)call << 20);
}

GLH_INLINE size_t glh_stack_cache_index(uint64_t key)
{
    return key >> (64 - GLH_CACHE_BITS);
}

struct glh_cache_entry *glh_stack_cache_search(struct glh_stack_cache *cache,
                                               const struct glh_hook_frame *call,
                                               enum glh_origin origin);

/* The entry for this very stack, or NULL. */
GLH_INLINE struct glh_cache_entry *glh_stack_cache_find(struct glh_stack_cache *cache,
                                                        const struct glh_hook_frame *call,
                                                        enum glh_origin origin)
{
    struct glh_cache_entry *entry =
        &cache->entries[glh_stack_cache_index(glh_stack_cache_key(call))];
    __asm__("" : "+r"(entry)); /* or gcc works the address out anew for some of the checks */
    if (GLH_LIKELY(entry->call == call && entry->plain_origin == origin &&
                   !glh_group_difference(&entry->first, call)))
        return entry;
    return glh_stack_cache_search(cache, call, origin);
}

/* The stack must match the signature. One that does not fit a cache entry is left out. */
void glh_stack_cache_add(struct glh_stack_cache *cache, const struct glh_hook_frame *call,
                         const struct glh_signature *signature, struct glh_tally *counters,
                         enum glh_origin origin);

/* Any thread may call it. */
void glh_stack_cache_clear(struct glh_stack_cache *cache);
