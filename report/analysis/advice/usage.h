/* How the hot loops use an object, from their machine code and their samples together. */
#pragma once
#include "report/analysis/profile/profile.h"
#include "report/symbols/loops/access.h"

enum glh_pattern {
    GLH_PATTERN_UNKNOWN, /* no loop was found in which the address moves */
    GLH_PATTERN_STREAM,
    GLH_PATTERN_STRIDE,
    GLH_PATTERN_RANDOM,
    GLH_PATTERN_CHASE,
    GLH_PATTERN_RUNS,   /* streams that each start at a random place */
    GLH_PATTERN_SEARCH, /* binary */
};

/* What successive samples say of the order of the addresses. A pass that is much shorter than the
 * time between samples looks scattered, whatever it is. */
enum glh_order { GLH_ORDER_UNTOLD, GLH_IN_ORDER, GLH_SCATTERED };

/* An ordered pass over less can be so quick that the timer's samples look scattered. */
enum { GLH_TIMER_ORDER_BYTES = 12 << 20 };

/* A member, by its path from the element. */
struct glh_flat_member {
    const char *name; /* "mass", "link.next" */
    uint64_t offset, bytes;
};

/* One loop's accesses to one object. */
struct glh_use {
    const struct glh_location *line; /* of its costliest access */
    double cost, share;              /* the share is of the profile */
    uint64_t samples;
    struct glh_access_shape shape; /* of its costliest access */

    enum glh_pattern pattern;
    enum glh_order order;
    uint64_t stride; /* bytes; 0 unless the pattern is a stride, or if that was not found */
    /* The loop of `shape`, round the innermost, that moves along a cache line; or NULL. */
    const struct glh_access_loop *column_loop;
    uint64_t column_step;     /* bytes */
    uint64_t run_bytes;       /* roughly, for runs; 0 if unknown */
    double line_start_part;   /* of its samples, those at the first access to a line in a stream */
    const char *index_source; /* the object that its index or pointer was loaded from; or NULL */
    const struct glh_location *index_load; /* or NULL */

    GPtrArray *members;       /* struct glh_flat_member, by offset; empty if they are unknown */
    bool members_are_partial; /* code that was not read may use more */
    uint64_t used_bytes, used_lines; /* of one element */

    uint64_t line_bytes;  /* of the machine's cache lines */
    uint64_t block_bytes; /* the median size of the blocks that it touched */
    uint64_t footprint;   /* roughly how much memory it ranges over, in one process */
    double read_part;     /* of its samples */

    /* Parts from 0 to 1, or negative where the source does not know. */
    double missed_part; /* of its accesses, those that missed L1 */
    double far_part;    /* of its cost, that served from beyond L2 */
    double dram_part; /* of its cost, that served by DRAM; for the timer, of the object's probes */
};

struct glh_usage {
    GPtrArray *uses;     /* struct glh_use, costliest first; never empty */
    GArray *members;     /* struct glh_flat_member: all of the element's, by offset */
    GArray *top_members; /* the same with nested structs left whole, as the source can order them */
    double straddling_part; /* of the elements, those that lie on a line more than they need */
    uint64_t element_lines; /* cache lines; 0 if the type is unknown */
};

static inline bool glh_use_is_scattered(const struct glh_use *use)
{
    bool is_timed = use->far_part < 0;
    return use->order == GLH_SCATTERED && (!is_timed || use->footprint >= GLH_TIMER_ORDER_BYTES);
}

/* The pattern in a few words, the same in every view: "a stride of 256 bytes". A new string. */
char *glh_pattern_text(const struct glh_use *use);

/* Sets `usage` in the costly objects whose code can be read. */
void glh_usage_finish(glh_profile *profile);
