/* What the machine code round a memory access says about it: the loops that hold it, how its
 * address moves in each, and what else is reached through the same pointer. Answers are plain data
 * and are packed with the names, so they outlive the binary. Addresses are those in its file. */
#pragma once
#include "report/symbols/binary/symbolizer.h"

enum { GLH_ACCESS_CALLERS = 3, GLH_ACCESS_LOOPS = 6, GLH_ACCESS_SPANS = 48 };
#define GLH_ACCESS_MAX_BYTES (1LL << 40) /* no stride or span is larger */

/* An instruction, and the last byte of each of the nearest calls that led to it in its binary. */
struct glh_access_path {
    uint64_t instruction;
    uint64_t callers[GLH_ACCESS_CALLERS]; /* innermost first; 0 past the last */
};

/* How an address changes from one iteration of a loop to the next. Stored: add to the end only. */
enum glh_stride_kind {
    GLH_MOVES_BY_CONSTANT,
    GLH_MOVES_BY_VARIABLE, /* by an amount that the loop does not change */
    GLH_MOVES_UNEVENLY,    /* by constants, but not in every iteration: a filter or a merge */
    GLH_MOVES_COMPUTED,    /* by other arithmetic, such as a hash */
    GLH_MOVES_LOADED,      /* to an index or pointer that the iteration loads */
    GLH_MOVES_CHASED,      /* to where the previous iteration's load says */
    GLH_STRIDE_KINDS
};

/* What the innermost loop follows. Stored: add to the end only. */
enum glh_chase {
    GLH_CHASE_OTHER,     /* or nothing, or not known */
    GLH_CHASE_WALK,      /* links, to their end */
    GLH_CHASE_LOOKUP,    /* links, but it chooses among them or stops early: a tree, a hash chain */
    GLH_CHASE_BISECTION, /* the middle of a range that it halves */
    GLH_CHASE_COUNT
};

enum { GLH_VARIABLE_UNIT = -1 };

struct glh_access_loop {
    enum glh_stride_kind stride_kind;
    int64_t stride;      /* bytes, with unrolling undone; 0 unless constant or uneven */
    uint64_t iterations; /* with unrolling undone; 0 if the code does not say */
    uint64_t factor; /* its stride over the innermost loop's, if that is a whole number; else 0 */
};

/* Bytes that an iteration touches, from the address of the access that was asked about. */
struct glh_access_span {
    int64_t offset;
    uint64_t bytes;
    bool is_indexed; /* somewhere in an array that starts here */
};

/* The load that gave an access its index or pointer. Members that are unknown are 0. */
struct glh_access_origin {
    uint64_t instruction;
    bool is_pointer;
    bool is_conditional; /* on some branch the index comes from elsewhere */
    uint64_t global;     /* it reads this global, or what this global points to */
    uint64_t allocation; /* it reads what the call with this last byte returned */
};

struct glh_access_shape {
    /* The loops in which the address moves, innermost first. A short loop over a few neighbouring
     * bytes counts as one wide access. */
    struct glh_access_loop loops[GLH_ACCESS_LOOPS];
    size_t loop_count;
    uint64_t loop_start; /* tells the first of them from other loops; 0 if there is none */
    struct glh_access_span spans[GLH_ACCESS_SPANS]; /* by offset */
    size_t span_count;
    bool is_wide; /* it is such a short loop's, and offsets are from its first iteration */
    bool spans_are_partial; /* there are too many, or the pointer goes to code that was not read */
    bool is_prefetched;     /* the code nearby prefetches irregular addresses */
    int64_t displacement;   /* from the pointer, if the address is just that sum; else -1 */
    struct glh_access_origin origin;
    enum glh_chase chase;
    /* Where the first loop has a stride and the second has none, the second chooses where each run
     * starts, in units of these bytes or GLH_VARIABLE_UNIT; and `origin` is the start's. Else 0. */
    int64_t start_unit;
};
