/* The usual allocation and the usual free, in as few instructions as will do. Anything else is left
 * to the general code of tagging.h, to which a hook passes by a tail call. */
#pragma once
#include "preload/heap/tagging.h"

void *glh_finish_allocation(struct glh_tally *tally, void *start, uint64_t bytes);

/* NULL unless the library is recording in the plain way, and the thread is in no hook. */
GLH_INLINE struct glh_thread_state *glh_quick_thread(void)
{
    struct glh_thread_state *thread = glh_self;
    return GLH_LIKELY(thread && !thread->hook && glh_liveness.recording && !glh_process.extras)
               ? thread
               : NULL;
}

GLH_INLINE void glh_set_hook(struct glh_thread_state *thread, const struct glh_call *call)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread->hook = call;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* Enters the hook and returns the new block's tally; or returns NULL, having done nothing. */
GLH_INLINE struct glh_tally *glh_quick_enter(struct glh_thread_state *thread,
                                             const struct glh_call *call, enum glh_origin origin,
                                             uint64_t bytes)
{
    glh_set_hook(thread, call);
    const struct glh_hint *hint = glh_hint_for(thread, call, origin, bytes);
    if (GLH_UNLIKELY(!hint)) {
        glh_set_hook(thread, NULL);
        return NULL;
    }
    thread->hook_owner = hint->owner;
    return hint->tally;
}

/* Tags the block and leaves the hook. */
GLH_INLINE void *glh_quick_finish(struct glh_thread_state *thread, struct glh_tally *tally,
                                  void *start, uint64_t bytes)
{
    struct glh_block block = {(uintptr_t)start, bytes, thread->hook_owner};
    if (GLH_UNLIKELY(!start || !glh_blocks_add_small(&glh_process.heap, block)))
        return glh_finish_allocation(tally, start, bytes);
    glh_tally_allocation(tally, bytes);
    glh_heap_grow(thread, bytes);
    glh_set_hook(thread, NULL);
    return start;
}

/* Enters the hook and counts a small block as freed; or returns false, having done nothing. */
GLH_INLINE bool glh_quick_free(struct glh_thread_state *thread, const struct glh_call *call,
                               uintptr_t start)
{
    uint32_t *entry = glh_small_tag_at(&glh_process.heap, start);
    if (GLH_UNLIKELY(!entry))
        return false;
    /* An empty entry has owner 0, which has no tally. */
    uint32_t tag = __atomic_load_n(entry, __ATOMIC_RELAXED);
    struct glh_block block = glh_tagged_block(start, tag);
    struct glh_tally *tally = glh_own_tally(thread, block.owner);
    int64_t growth = thread->growth - (int64_t)block.bytes;
    if (GLH_UNLIKELY(!tally || !glh_tag_is_for(tag, start) || growth < thread->least_growth))
        return false;
    glh_set_hook(thread, call);
    __atomic_store_n(entry, 0, __ATOMIC_RELAXED);
    thread->growth = growth;
    thread->hook_owner = block.owner;
    glh_tally_free(tally, block.bytes);
    return true;
}

/* The body of a hook that returns a new block, and that cannot throw. */
#define GLH_RETURN_QUICKLY(origin, bytes, allocation, otherwise)                                   \
    struct glh_thread_state *thread = glh_quick_thread();                                          \
    struct glh_tally *tally =                                                                      \
        thread ? glh_quick_enter(thread, GLH_THIS_CALL(), origin, bytes) : NULL;                   \
    return GLH_LIKELY(tally) ? glh_quick_finish(thread, tally, allocation, bytes) : (otherwise)
