/* What a function does with one pointer: the forward view of its dataflow. */
#pragma once
#include "report/symbols/naming/origin.h"

#define GLH_INEXACT INT64_MIN

static inline int64_t glh_add_offsets(int64_t a, int64_t b)
{
    return a == GLH_INEXACT || b == GLH_INEXACT ? GLH_INEXACT
                                                : (int64_t)((uint64_t)a + (uint64_t)b);
}

/* How a value comes from the pointer. */
struct glh_copy {
    int64_t offset;  /* or GLH_INEXACT */
    bool is_merged;  /* on some ways only */
    bool is_carried; /* and from an earlier iteration of a loop */
};

/* Code that aligns a block by hand keeps ((pointer + before) & -alignment) + after. */
struct glh_rounding {
    int64_t before, after;
    uint64_t alignment; /* 0 if there is no such code */
};

typedef struct glh_uses {
    struct glh_function *function;
    const struct glh_unknown *pointer;
    GHashTable *copies; /* struct glh_copy, by unknown */
    int depth;          /* in callees */

    bool is_returned;
    uint8_t result; /* which of the result registers it is in */
    int64_t returned_offset;
    bool returns_others; /* on some way it returns a pointer that it did not get from a call */
    bool is_used;        /* the code moves it, passes it or goes through it */
    bool is_lost;        /* it goes to a tail call that was not read */
} glh_uses;

glh_uses *glh_uses_new(struct glh_function *function, const struct glh_unknown *pointer, int depth);
void glh_uses_free(glh_uses *uses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_uses, glh_uses_free)

/* Whether a value, which may be NULL, points into the same block. `copy` may be NULL. */
bool glh_uses_find(const glh_uses *uses, const struct glh_sum *value, struct glh_copy *copy);

/* The uses of an argument in the function that a node calls; NULL if that is not read. */
glh_uses *glh_uses_in_callee(const glh_uses *uses, uint32_t node, size_t argument);

/* The first argument of the call at a node that is the pointer, or -1. */
int glh_uses_argument(const glh_uses *uses, uint32_t node, struct glh_copy *copy);

struct glh_rounding glh_uses_rounding(const glh_uses *uses);

bool glh_returns_pointer(Dwarf_Die *function);
