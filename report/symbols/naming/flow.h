/* Follows a new block's address forwards through the function that it was handed to. */
#pragma once
#include "report/symbols/naming/listing.h"

#define GLH_INEXACT INT64_MIN

enum glh_event_kind {
    GLH_HELD,   /* before `step`, in a register or a slot of the frame */
    GLH_STORED, /* by `step`, to memory outside the frame's slots or in them */
    GLH_PASSED, /* as the first or second argument of the call `step` */
};

struct glh_event {
    enum glh_event_kind kind;
    const struct glh_step *step;
    struct glh_operand where;
    int64_t offset;    /* of the pointer from the block's start, or GLH_INEXACT */
    unsigned distance; /* in instructions from the call */
};

struct glh_flow {
    bool is_used;     /* the code moves the pointer or goes through it */
    bool is_returned; /* or just left in the result register */
    bool is_lost;     /* some path could not be followed to its end */
    int64_t returned_offset;
};

/* Starts after `call`, with the pointer in `first`. With `events`, an array of struct glh_event,
 * looks only at the code nearby. */
struct glh_flow glh_follow(const struct glh_listing *listing, const struct glh_step *call,
                           struct glh_operand first, GArray *events);
