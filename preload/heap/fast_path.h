/* The usual allocation and the usual free, in as few instructions as will do. Anything else is left
 * to the general code of tagging.h, to which a hook passes by a tail call. */
#pragma once
#include "preload/heap/tagging.h"

/* NULL unless the library is recording in the plain way, and the thread is in no hook. */
GLH_INLINE struct glh_thread_state *glh_fast_thread(void)
{
    struct glh_thread_state *thread = glh_self;
    return GLH_LIKELY(thread && !thread->hook && glh_liveness.recording && !glh_process.extras)
               ? thread
               : NULL;
}

GLH_INLINE void glh_set_hook(struct glh_thread_state *thread, const struct glh_hook_frame *call)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread->hook = call;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* Enters the hook and returns the new block's counters; or returns NULL, having done nothing. */
GLH_INLINE struct glh_tally *glh_fast_enter(struct glh_thread_state *thread,
                                            const struct glh_hook_frame *call,
                                            enum glh_origin origin, uint64_t bytes)
{
    glh_set_hook(thread, call);
    const struct glh_cache_entry *entry = glh_cache_entry_for(thread, call, origin, bytes);
    if (GLH_UNLIKELY(!entry)) {
        glh_set_hook(thread, NULL);
        return NULL;
    }
    thread->hook_context = entry->context;
    return entry->counters;
}

/* Tags the block and leaves the hook. */
GLH_INLINE void *glh_fast_finish(struct glh_thread_state *thread, struct glh_tally *counters,
                                 void *start, uint64_t bytes)
{
    struct glh_live_block block = {(uintptr_t)start, bytes, thread->hook_context};
    if (GLH_UNLIKELY(!start || !glh_blocks_add_small(&glh_process.heap, block)))
        return glh_finish_allocation(counters, start, bytes);
    glh_counters_add_block(counters, bytes);
    glh_heap_grow(thread, bytes);
    glh_set_hook(thread, NULL);
    return start;
}

/* Enters the hook and counts a small block as freed; or returns false, having done nothing. */
GLH_INLINE bool glh_fast_free(struct glh_thread_state *thread, const struct glh_hook_frame *call,
                              uintptr_t start)
{
    uint32_t *entry = glh_small_tag_at(&glh_process.heap, start);
    if (GLH_UNLIKELY(!entry))
        return false;
    /* An empty entry has context 0, which has no counters. */
    uint32_t tag = __atomic_load_n(entry, __ATOMIC_RELAXED);
    struct glh_live_block block = glh_tagged_block(start, tag);
    struct glh_tally *counters = glh_own_counters(thread, block.context);
    int64_t growth = thread->growth - (int64_t)block.bytes;
    if (GLH_UNLIKELY(!counters || !glh_tag_is_for(tag, start) || growth < thread->least_growth))
        return false;
    glh_set_hook(thread, call);
    __atomic_store_n(entry, 0, __ATOMIC_RELAXED);
    thread->growth = growth;
    thread->hook_context = block.context;
    glh_counters_remove_block(counters, block.bytes);
    return true;
}

/* The body of a hook that returns a new block, and that cannot throw. */
#define GLH_RETURN_FAST(origin, bytes, allocation, otherwise)                                      \
    struct glh_thread_state *thread = glh_fast_thread();                                           \
    struct glh_tally *counters =                                                                   \
        thread ? glh_fast_enter(thread, GLH_THIS_CALL(), origin, bytes) : NULL;                    \
    return GLH_LIKELY(counters) ? glh_fast_finish(thread, counters, allocation, bytes) : (otherwise)
