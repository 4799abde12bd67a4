/* From a hook's frame to the context of the block that it hands out. */
#pragma once
#include "preload/core/thread_state.h"
#include "preload/heap/contexts.h"

/* Walks the stack, and leaves a cache entry. A small block has a short stack under --light. NULL if
 * there is no room for a context. */
struct glh_context *glh_context_of_call(struct glh_thread_state *thread,
                                        const struct glh_hook_frame *call, enum glh_origin origin,
                                        bool is_short);

uint32_t glh_stack_of_call(struct glh_thread_state *thread, const struct glh_hook_frame *call);
