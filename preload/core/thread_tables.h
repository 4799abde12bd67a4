/* The tables inside a thread's record. Each belongs to the module named above it. */
#pragma once
#include "format/recording.h"
#include "preload/core/base.h"

/* unwind/walk */

/* Pages of a stack that were found readable. A wrong unwind table would otherwise crash us. */
struct glh_stack_window {
    uintptr_t low, high;
    uintptr_t floor; /* a thread's stack may have no guard page, and a fiber's just below it */
};

/* heap/callers */

enum { GLH_MAX_CHECKS = 3 * GLH_MAX_DEPTH };

/* What a walk from a hook found. */
struct glh_trace {
    uint32_t depth, check_count;
    bool is_decisive; /* the checked words alone decide the stack */
    uintptr_t frames[GLH_MAX_DEPTH];
    uint16_t checks[GLH_MAX_CHECKS]; /* the words that it read, counted from the hook's frame */
};

/* heap/stack_cache */

enum {
    GLH_CACHE_BITS = 10,
    GLH_CACHE_PROBES = 4,
    GLH_GROUP_CHECKS = 4,
    GLH_FIRST_GROUPS = 4,
    GLH_FURTHER_GROUPS = 8, /* for frame pointers, which double the checks, and deeper stacks */
};

/* Code addresses that agree in their low halves lie a multiple of 4 GiB apart, so those suffice. */
struct glh_check_group {
    uint16_t words[GLH_GROUP_CHECKS]; /* from the hook's frame */
    uint32_t halves[GLH_GROUP_CHECKS];
};

struct glh_cache_entry {
    _Alignas(128) uint64_t key;
    struct glh_owner_counters *counters;
    uint32_t context;
    uint32_t return_half;
    uint16_t groups; /* 0 if it has only the plain checks */
    /* Under --light: the size of its latest block, and that size's codes at an even and an odd
     * multiple of 16, or 0. They spare a look at the palette. */
    uint16_t usual_bytes, usual_codes[2];
    struct glh_check_group first[GLH_FIRST_GROUPS];
};

struct glh_stack_cache {
    struct glh_cache_entry entries[1 << GLH_CACHE_BITS];
    struct glh_check_group further[1 << GLH_CACHE_BITS][GLH_FURTHER_GROUPS];
};

/* sample/probe */

struct glh_probe_history {
    uint64_t count;
    uint64_t unlisted_ns; /* of CPU time since the last entry */
    long preemptions;     /* as of the last entry */
    struct glh_probe_entry {
        uintptr_t address;
        uint64_t object;
    } entries[256];
};
