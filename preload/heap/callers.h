/* From a hook's frame to the owner of the block that it hands out. */
#pragma once
#include "preload/heap/owners.h"
#include "preload/thread.h"

/* Finds the owner by its path or by walking, and leaves a hint. NULL if there is no room for one.
 */
struct glh_known_owner *glh_owner_of_call(struct glh_thread_state *thread,
                                          const struct glh_call *call, enum glh_origin origin);

/* Walks the stack frame by frame. */
struct glh_node *glh_stack_of_call(struct glh_thread_state *thread, const struct glh_call *call);
