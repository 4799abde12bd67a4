/* From a hook's frame to the owner of the block that it hands out. */
#pragma once
#include "preload/owners.h"
#include "preload/thread.h"

GLH_INLINE struct glh_hint *glh_hint_for(struct glh_thread_state *thread,
                                         const struct glh_call *call)
{
    uint64_t key = call->return_address ^ (uintptr_t)call << 20;
    return &thread->hints[glh_mix(key) >> (64 - GLH_HINT_BITS)];
}

/* The thread's tally for this call, if the stack is the one that its hint remembers. */
GLH_INLINE struct glh_tally *glh_hinted_tally(struct glh_thread_state *thread,
                                              const struct glh_call *call, enum glh_origin origin)
{
    const struct glh_hint *hint = glh_hint_for(thread, call);
    const struct glh_path *path = hint->path;
    return path && path->origin == origin && glh_path_is_readable(path, call, &thread->window) &&
                   glh_path_mismatch(path, call, 0) == path->count
               ? hint->tally
               : NULL;
}

/* Finds the owner by any means, and leaves a hint. NULL if there is no room for one. */
struct glh_known_owner *glh_owner_of_call(struct glh_thread_state *thread,
                                          const struct glh_call *call, enum glh_origin origin);

/* Walks the stack frame by frame. */
struct glh_node *glh_stack_of_call(struct glh_thread_state *thread, const struct glh_call *call);
