/* A recycled block still holds the pointers of its earlier lives, which would hide leaks. Memcheck
 * ignores bytes that were never written; we clear them as the block is handed out. */
#pragma once
#include "preload/core/state.h"
#include "preload/core/thread_state.h"

void glh_wiping_start(void);

/* `thread` is a hook's, and may be NULL. */
GLH_INLINE bool glh_wipes(const struct glh_thread_state *thread)
{
    return GLH_UNLIKELY(glh_process.extras & GLH_WIPES_BLOCKS) && thread;
}

/* Clears a new block, which may be NULL, but for its first `kept` bytes. */
void glh_wipe(void *block, uint64_t kept, uint64_t bytes);

/* A futex, set while the leak scan holds the threads. */
extern GLH_PRIVATE uint32_t glh_is_scanning;
void glh_wait_for_scan(void);

/* Within realloc a block is in no table, so no scan begins between these two.
 * The first returns the bytes that it will keep, the second `block`. */
uint64_t glh_before_move(void *block);
void *glh_after_move(void *block, uint64_t kept, uint64_t bytes);
