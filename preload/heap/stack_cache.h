/* Recognises a call stack without walking it.
 *
 * An entry lists the stack words that one walk read. If the same words are there again, so is the
 * same stack. The loads are independent, unlike a walk's, and are checked in the walk's order, so
 * nothing is read that a walk would not read. Each thread has a cache of its own.
 *
 * The first place to look depends on the caller and the stack pointer. If the entry there is for
 * another stack, the word in which the two differ leads to the next place. An entry that is often
 * passed over is replaced, or the stacks of a program's start would keep the best places. */
#pragma once
#include "preload/core/state.h"
#include "preload/core/thread_tables.h"

/* An entry's key is the sum of the hook's frame, an origin, the process's cache_epoch and this. */
#define GLH_KEY_SHORT (1ULL << GLH_WIDEST_ADDRESS_BITS) /* a short stack, under --light */
#define GLH_KEY_EPOCH (GLH_KEY_SHORT << 1)

enum {
    GLH_SHORT_STACK_DEPTH = 1 + GLH_GROUP_CHECKS,
    GLH_PLAIN_CHECKS = GLH_FIRST_GROUPS * GLH_GROUP_CHECKS - 1, /* after the return address */
};

GLH_INLINE uint64_t glh_stack_cache_key(const struct glh_hook_frame *call, enum glh_origin origin,
                                        bool is_short, uint64_t epoch)
{
    return (uintptr_t)call + origin + (is_short ? GLH_KEY_SHORT : 0) + epoch;
}

/* 0 if the stack passes the first `count` checks, and otherwise the word that failed, plus 2^32. */
GLH_INLINE uint64_t glh_groups_difference(const struct glh_check_group *groups, unsigned count,
                                          const struct glh_hook_frame *call)
{
    typedef uint32_t __attribute__((may_alias)) half;
    uint64_t words = 0, halves = 0;
#pragma GCC unroll 16
    for (unsigned i = 0; i < count; i++) {
        const struct glh_check_group *group = &groups[i / GLH_GROUP_CHECKS];
        words = i % GLH_GROUP_CHECKS ? words >> 16 : group->words;
        halves = i % 2 ? halves >> 32 : group->halves[i % GLH_GROUP_CHECKS / 2];
        __asm__("" : "+r"(words), "+r"(halves)); /* or gcc loads each part by itself */
        uint32_t found = *(const half *)((const uintptr_t *)call + (uint16_t)words);
        if (GLH_UNLIKELY(found != (uint32_t)halves))
            return found | 1ULL << 32;
    }
    return 0;
}

GLH_INLINE unsigned glh_plain_checks(bool is_short)
{
    return is_short ? GLH_GROUP_CHECKS : GLH_PLAIN_CHECKS;
}

/* The same for all of an entry's checks. Frame pointers make more than the plain ones. */
GLH_INLINE uint64_t glh_entry_difference(const struct glh_cache_entry *entry,
                                         const struct glh_hook_frame *call, bool is_short)
{
    uint64_t difference = glh_groups_difference(entry->first, glh_plain_checks(is_short), call);
    const struct glh_check_group *group = entry->further;
    if (GLH_UNLIKELY(difference) || GLH_LIKELY(!group))
        return difference;
    do
        difference = glh_groups_difference(group, GLH_GROUP_CHECKS, call);
    while (!difference && ++group < entry->further + entry->further_groups);
    return difference;
}

GLH_INLINE uint32_t glh_stack_cache_hash(const struct glh_hook_frame *call, bool is_short)
{
    return (uint32_t)(call->return_address + (uintptr_t)call * 9) *
           (is_short ? 0x85ebca6bU : 0x9e3779b1U);
}

GLH_INLINE struct glh_cache_entry *glh_stack_cache_entry(struct glh_stack_cache *cache,
                                                         uint32_t hash)
{
    enum { SHIFT = 32 - GLH_CACHE_BITS - __builtin_ctz(sizeof *cache->entries) };
    return (struct glh_cache_entry *)((char *)cache->entries + (hash >> SHIFT & cache->mask));
}

GLH_INLINE uint32_t glh_stack_cache_rehash(uint32_t hash, uint64_t difference)
{
    return (hash + (uint32_t)difference) * 0x2c1b3c6dU;
}

/* The entry for this very stack, or NULL. */
GLH_INLINE const struct glh_cache_entry *glh_stack_cache_find(struct glh_stack_cache *cache,
                                                              const struct glh_hook_frame *call,
                                                              uint64_t key, bool is_short)
{
    uint32_t hash = glh_stack_cache_hash(call, is_short);
#pragma GCC unroll 1
    for (unsigned probe = 1; probe <= GLH_CACHE_PROBES; probe++) {
        struct glh_cache_entry *entry = glh_stack_cache_entry(cache, hash);
        __asm__("" : "+r"(entry)); /* or gcc works the address out anew for some of the checks */
        uint64_t difference = 1;
        if (GLH_LIKELY(entry->key == key && entry->return_half == (uint32_t)call->return_address))
            difference = glh_entry_difference(entry, call, is_short);
        else if (probe > 1)
            break;
        if (GLH_LIKELY(!difference))
            return GLH_KNOWN_NONZERO(entry);
        if (GLH_UNLIKELY(--entry->patience <= 0))
            break;
        __asm__("" ::: "memory"); /* or gcc saves registers for what it could load again */
        hash = glh_stack_cache_rehash(hash, difference);
    }
    return NULL;
}

/* The trace is of this very call. One that does not fit an entry is left out. */
void glh_stack_cache_add(struct glh_stack_cache *cache, const struct glh_hook_frame *call,
                         uint64_t key, const struct glh_trace *trace, uint32_t context);

/* Voids the entries of all threads. */
void glh_stack_caches_forget(void);
