/* A thread's cache of paths, each copied into two cache lines together with its tally.
 *
 * The first place to look depends on the caller and the stack pointer. If the hint there is for
 * another stack, the word in which the two differ leads to the next place. */
#pragma once
#include "preload/heap/paths.h"

enum {
    GLH_HINT_BITS = 9,
    GLH_HINT_TURNS = 4,
    GLH_GROUP_CHECKS = 16,
    GLH_FURTHER_GROUPS = 2, /* for frame pointers, which double the checks, and deeper stacks */
};

/* Code addresses that agree in their low halves lie a multiple of 4 GiB apart, so those suffice. */
struct glh_check_group {
    uint32_t halves[GLH_GROUP_CHECKS];
    uint16_t words[GLH_GROUP_CHECKS]; /* from the hook's frame */
};

struct glh_hint {
    _Alignas(128) const struct glh_call *call; /* NULL: unused */
    struct glh_tally *tally;
    uint32_t owner;
    uint8_t origin;
    uint8_t further_groups;
    uint16_t plain_origin; /* the origin if there are no further groups, so that one test serves */
    struct glh_check_group first;
};

struct glh_hints {
    struct glh_hint hints[1 << GLH_HINT_BITS];
    struct glh_check_group further[1 << GLH_HINT_BITS][GLH_FURTHER_GROUPS];
};

/* 0 if the stack passes; otherwise the word that failed and its place, which is never 0. */
GLH_INLINE uint64_t glh_group_difference(const struct glh_check_group *group,
                                         const struct glh_call *call)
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

GLH_INLINE uint64_t glh_first_hint_key(const struct glh_call *call)
{
    return glh_mix(call->return_address ^ (uintptr_t)call << 20);
}

GLH_INLINE size_t glh_hint_index(uint64_t key)
{
    return key >> (64 - GLH_HINT_BITS);
}

struct glh_hint *glh_hint_search(struct glh_hints *hints, const struct glh_call *call,
                                 enum glh_origin origin);

/* The hint for this very stack, or NULL. */
GLH_INLINE struct glh_hint *glh_hint_find(struct glh_hints *hints, const struct glh_call *call,
                                          enum glh_origin origin)
{
    struct glh_hint *hint = &hints->hints[glh_hint_index(glh_first_hint_key(call))];
    __asm__("" : "+r"(hint)); /* or gcc works the address out anew for some of the checks */
    if (GLH_LIKELY(hint->call == call && hint->plain_origin == origin &&
                   !glh_group_difference(&hint->first, call)))
        return hint;
    return glh_hint_search(hints, call, origin);
}

/* The stack must be on the path. One that does not fit a hint is left out. */
void glh_hint_add(struct glh_hints *hints, const struct glh_call *call, const struct glh_path *path,
                  struct glh_tally *tally, enum glh_origin origin);

/* Any thread may call it. */
void glh_hints_forget(struct glh_hints *hints);
