/* The blocks that a program declares inside its own pools and arenas. */
#pragma once
#include "preload/core/thread_state.h"
#include "preload/heap/names.h"

/* Wrong calls are counted, and change nothing. */
void glh_pool_declare(struct glh_thread_state *thread, const struct glh_hook_frame *call,
                      uintptr_t start, uint64_t bytes, struct glh_name *name);
void glh_pool_release(struct glh_thread_state *thread, uintptr_t start);

/* Releases the declared blocks in memory that the program gives back. */
void glh_pools_drop_within(uintptr_t start, uintptr_t end);
