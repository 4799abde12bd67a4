/* From a hook's frame to the context of the block that it hands out. */
#pragma once
#include "preload/core/thread_state.h"
#include "preload/heap/contexts.h"

/* Walks the stack, and leaves a cache entry. NULL if there is no room for a context. */
struct glh_context *glh_context_of_call(struct glh_thread_state *thread,
                                        const struct glh_hook_frame *call, enum glh_origin origin);

/* The same with a short stack, for a small block under --light. There is no cache entry until the
 * context is busy, so that the blocks of the others are all counted. */
struct glh_context *glh_short_context_of_call(struct glh_thread_state *thread,
                                              const struct glh_hook_frame *call,
                                              enum glh_origin origin);

static inline bool glh_context_is_busy(const struct glh_context *context)
{
    return context->walks > GLH_LIGHT_WEIGHT / 2;
}

/* Walks the stack frame by frame. */
struct glh_stack_node *glh_stack_of_call(struct glh_thread_state *thread,
                                         const struct glh_hook_frame *call, uint64_t most_frames);
