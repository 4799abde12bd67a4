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
    uint32_t rules[GLH_MAX_DEPTH];   /* looked up only for a stack that is not known */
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

/* Code addresses that agree in their low halves lie a multiple of 4 GiB apart, so those suffice.
 * They are packed, the first lowest, since a load costs more than a shift. */
struct glh_check_group {
    uint64_t words; /* from the hook's frame */
    uint64_t halves[GLH_GROUP_CHECKS / 2];
};

struct glh_cache_entry {
    _Alignas(128) uint64_t key;
    uint32_t return_half;
    uint32_t tag;                          /* of an empty block of its context */
    const struct glh_check_group *further; /* NULL if it has only the plain checks */
    uint32_t further_groups;
    int32_t patience; /* how many more searches may pass over it before it gives up its place */
    struct glh_check_group first[GLH_FIRST_GROUPS];
};

struct glh_stack_cache {
    /* The entries in use double from a few, since a table is soon touched all over. */
    uint32_t mask, additions;
    struct glh_cache_entry entries[1 << GLH_CACHE_BITS];
    struct glh_check_group further[1 << GLH_CACHE_BITS][GLH_FURTHER_GROUPS];
};

/* heap/tag_cache */

enum { GLH_TAG_SLOTS = 1024 };

struct glh_tag_slot {
    struct glh_owner_counters *counters;
    uint32_t tag;
    uint16_t code;              /* for the first half of a granule */
    uint8_t allocations, frees; /* under --light: those that are not yet in the counters */
};

struct glh_tag_cache {
    struct glh_tag_slot slots[GLH_TAG_SLOTS]; /* by code */
    uint16_t by_tag[2 * GLH_TAG_SLOTS];       /* offsets in `slots` */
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
