/* From a hook's frame to the context of the block that it hands out. */
#pragma once
#include "preload/core/thread_state.h"
#include "preload/heap/contexts.h"

/* Finds the context by its signature or by walking, and leaves a cache entry. NULL if there is no
 * room for one.
 */
struct glh_context *glh_context_of_call(struct glh_thread_state *thread,
                                        const struct glh_hook_frame *call, enum glh_origin origin);

/* Walks the stack frame by frame. */
struct glh_stack_node *glh_stack_of_call(struct glh_thread_state *thread,
                                         const struct glh_hook_frame *call);

/* After a module has been unloaded, or has come back. */
void glh_cached_stacks_review(void);
