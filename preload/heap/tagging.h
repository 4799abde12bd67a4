/* What every allocation hook does before and after it calls the allocator. */
#pragma once
#include "preload/core/drain.h"
#include "preload/core/state.h"
#include "preload/heap/callers.h"
#include "preload/heap/counters.h"
#include "preload/heap/heap.h"
#include "preload/heap/stack_cache.h"
#include "preload/heap/wipe.h"

/* One call of a hook. With no thread, the hook only forwards. */
struct glh_hook {
    struct glh_thread_state *thread;
};

GLH_RARE struct glh_thread_state *glh_enter_slowly(const struct glh_hook_frame *call);
GLH_RARE void glh_withdraw_block(struct glh_live_block block);

/* Sets the thread's hook_tag, so that time in the allocator can be charged to it. */
void glh_find_context(struct glh_thread_state *thread, const struct glh_hook_frame *call,
                      enum glh_origin origin, uint64_t bytes);

/* Tags and counts a new block. Returns `start`, which may be NULL. */
void *glh_after_allocation(const struct glh_hook *hook, void *start, uint64_t bytes);

/* `thread` is NULL in a call from within a hook, and in a thread with no record. */
void glh_count_free(struct glh_thread_state *thread, uint32_t context, uint64_t bytes);

/* Readies the fast path for the next such block. */
void glh_expect_frees_like(struct glh_thread_state *thread, const struct glh_live_block *block);

/* NULL if the library is not recording, or the call comes from within the allocator. */
GLH_INLINE struct glh_thread_state *glh_enter(const struct glh_hook_frame *call)
{
    struct glh_thread_state *thread = glh_self;
    if (GLH_UNLIKELY(!thread || thread->hook || !glh_liveness.recording))
        return glh_enter_slowly(call);
    if (glh_is_buffered())
        glh_drain_thread(thread, call);
    thread->hook = call;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return thread;
}

GLH_INLINE void glh_leave(struct glh_hook *hook)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (GLH_UNLIKELY(!hook->thread))
        return;
    if (glh_is_buffered())
        glh_drain_thread(hook->thread, hook->thread->hook);
    hook->thread->hook = NULL;
}

GLH_INLINE struct glh_hook glh_before_allocation(const struct glh_hook_frame *call,
                                                 enum glh_origin origin, uint64_t bytes)
{
    struct glh_thread_state *thread = glh_enter(call);
    if (GLH_LIKELY(thread))
        glh_find_context(thread, call, origin, bytes);
    return (struct glh_hook){thread};
}

/* Before the allocator has the block back: another thread may be given its address next. */
GLH_INLINE struct glh_live_block glh_untag(const void *start)
{
    struct glh_live_block block = glh_blocks_take(&glh_process.heap, (uintptr_t)start);
    if (GLH_UNLIKELY(glh_process.extras || glh_is_buffered()) && block.context)
        glh_withdraw_block(block);
    return block;
}

GLH_INLINE struct glh_hook glh_before_free(const struct glh_hook_frame *call, const void *start)
{
    struct glh_hook hook = {glh_enter(call)};
    if (GLH_LIKELY(hook.thread) || glh_liveness.recording) {
        struct glh_live_block block = glh_untag(start);
        glh_count_free(hook.thread, block.context, block.bytes);
        if (GLH_LIKELY(hook.thread)) {
            hook.thread->hook_tag = glh_tag_of(block.context, 0, 0);
            if (block.code)
                glh_expect_frees_like(hook.thread, &block);
        }
    }
    return hook;
}

/* A reallocation is a free and an allocation, unless it fails. `old` is from glh_untag. */
GLH_INLINE void glh_free_or_restore(struct glh_thread_state *thread, struct glh_live_block old,
                                    bool is_freed)
{
    if (GLH_LIKELY(is_freed))
        glh_count_free(thread, old.context, old.bytes);
    else if (old.context && glh_blocks_add(&glh_process.heap, &old, false))
        glh_announce_block(old, GLH_LAYER_HEAP);
}

GLH_INLINE void *glh_after_reallocation(const struct glh_hook *hook, struct glh_live_block old,
                                        void *start, uint64_t bytes)
{
    glh_free_or_restore(hook->thread, old, start || !bytes);
    return glh_after_allocation(hook, start, bytes);
}

/* The hook is left even if the allocator throws. */
#define GLH_HOOK __attribute__((cleanup(glh_leave), unused)) struct glh_hook hook

/* As glh_after_allocation, for a block whose contents are not yet the program's. */
GLH_INLINE void *glh_after_fresh_allocation(const struct glh_hook *hook, void *start,
                                            uint64_t bytes)
{
    if (glh_wipes(hook->thread))
        glh_wipe(start, 0, bytes);
    return glh_after_allocation(hook, start, bytes);
}

/* The body of a hook that returns a new block. */
#define GLH_RETURN_ALLOCATED(origin, bytes, allocation)                                            \
    GLH_HOOK = glh_before_allocation(GLH_THIS_CALL(), origin, bytes);                              \
    return (origin) == GLH_FROM_CALLOC ? glh_after_allocation(&hook, allocation, bytes)            \
                                       : glh_after_fresh_allocation(&hook, allocation, bytes)

#define GLH_RETURN_REALLOCATED(start, bytes, reallocation)                                         \
    GLH_HOOK = glh_before_allocation(GLH_THIS_CALL(),                                              \
                                     (start) ? GLH_FROM_REALLOC : GLH_FROM_MALLOC, bytes);         \
    bool wipes = glh_wipes(hook.thread);                                                           \
    uint64_t kept = wipes ? glh_before_move(start) : 0;                                            \
    struct glh_live_block old =                                                                    \
        (start) && glh_liveness.recording ? glh_untag(start) : (struct glh_live_block){0};         \
    void *moved = glh_after_reallocation(&hook, old, reallocation, bytes);                         \
    return wipes ? glh_after_move(moved, kept, bytes) : moved
