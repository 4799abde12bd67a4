/* Recognises a call stack without walking it.
 *
 * A path lists the stack words that one walk read, by their distance from the hook's frame. If the
 * same words are there again, so is the same stack. The loads are independent, unlike a walk's, and
 * are checked in the walk's order, so nothing is read that a walk would not read. */
#pragma once
#include "preload/unwind/walk.h"

enum { GLH_MAX_CHECKS = 3 * GLH_MAX_DEPTH };

struct glh_check {
    uintptr_t value; /* a return address; or a pointer into the stack, less the hook's frame */
    uint32_t offset;
    uint32_t is_pointer;
};

struct glh_path {
    uint32_t span; /* the largest offset */
    uint16_t count;
    bool is_retired; /* while some of its code is unloaded */
    struct glh_known_owner *owner;
    struct glh_node *const *inner_frames; /* for each check, the stack that is known before it */
    struct glh_check checks[];
};

GLH_INLINE uintptr_t glh_checked_word(const struct glh_check *check, const struct glh_call *call)
{
    return *(const uintptr_t *)((const char *)call + check->offset);
}

/* The path that the stack is on, or NULL if none is known. */
const struct glh_path *glh_path_find(const struct glh_call *call, const struct glh_window *window);

/* The words that a walk has read so far. */
struct glh_trail {
    uint32_t count;
    bool is_whole; /* they alone decide the stack */
    struct glh_check checks[GLH_MAX_CHECKS];
    struct glh_node *inner_frames[GLH_MAX_CHECKS];
};

/* Adds the word at `slot`, unless that is 0. */
void glh_trail_add(struct glh_trail *trail, const struct glh_call *call, uintptr_t slot,
                   bool is_pointer, struct glh_node *inner);

/* Makes a path of a whole trail, once its owner has been walked to often enough. */
void glh_path_offer(const struct glh_trail *trail, struct glh_known_owner *owner);

/* Retires the paths through unloaded modules, and restores those whose modules are back.
 * Drops every hint. */
void glh_paths_review(void);
