/* The usual allocation and the usual free, in as few instructions as will do. Anything else is left
 * to the general code of tagging.h, to which a hook passes by a tail call. */
#pragma once
#include "preload/heap/tagging.h"

/* NULL if the thread has no record, or is in a hook already. */
GLH_INLINE struct glh_thread_state *glh_fast_thread(void)
{
    struct glh_thread_state *thread = glh_self;
    return GLH_LIKELY(thread && !thread->hook) ? thread : NULL;
}

GLH_INLINE void glh_set_hook(struct glh_thread_state *thread, const struct glh_hook_frame *call)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread->hook = call;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* Enters the hook and returns the stack's entry; or returns NULL, having done nothing. */
GLH_INLINE struct glh_cache_entry *glh_fast_enter(struct glh_thread_state *thread,
                                                  const struct glh_hook_frame *call,
                                                  enum glh_origin origin, uint64_t bytes,
                                                  bool is_light)
{
    uint64_t epoch = glh_liveness.fast_epoch;
    glh_set_hook(thread, call);
    struct glh_cache_entry *entry;
    if (!is_light && GLH_UNLIKELY(bytes < glh_process.settings.min_block))
        entry = epoch && thread->small_blocks.counters ? &thread->small_blocks : NULL;
    else /* no entry has the epoch 0 */
        entry = glh_stack_cache_find(&thread->stack_cache, call,
                                     glh_stack_cache_key(call, origin, is_light, epoch), is_light);
    if (GLH_LIKELY(entry))
        thread->hook_context = entry->context;
    else
        glh_set_hook(thread, NULL);
    return entry;
}

static __attribute__((noinline, unused)) void *
glh_finish_slowly(struct glh_owner_counters *counters, enum glh_counting counting, void *start,
                  uint64_t bytes)
{
    GLH_HOOK = {glh_self, counters, counting};
    return glh_after_allocation(&hook, start, bytes);
}

/* Tags the block and leaves the hook. */
GLH_INLINE void *glh_fast_finish(struct glh_cache_entry *entry, void *start, uint64_t bytes)
{
    struct glh_thread_state *thread = glh_self;
    struct glh_owner_counters *counters = entry->counters;
    struct glh_live_block block = {(uintptr_t)start, bytes, entry->context};
    if (GLH_UNLIKELY(!counters || bytes >= GLH_SMALL_BYTES ||
                     !glh_blocks_add_small(&glh_process.heap, &thread->near, block, false)))
        return glh_finish_slowly(counters, GLH_COUNTED, start, bytes);
    glh_counters_add_blocks(counters, 1, bytes);
    glh_heap_grow(thread, bytes);
    glh_set_hook(thread, NULL);
    return start;
}

static __attribute__((noinline, unused)) void *
glh_light_finish_unusual(struct glh_cache_entry *entry, void *start, uint64_t bytes)
{
    struct glh_thread_state *thread = glh_self;
    struct glh_live_block block = {(uintptr_t)start, bytes, entry->context, GLH_UNCOUNTED};
    if (thread->uncounted_left <= 0 ||
        !glh_blocks_add_small(&glh_process.heap, &thread->near, block, true))
        return glh_finish_slowly(entry->counters, GLH_UNCOUNTED, start, bytes);
    if (entry->usual_bytes != bytes)
        entry->usual_codes[0] = entry->usual_codes[1] = 0;
    entry->usual_bytes = (uint16_t)bytes;
    if (block.start % 16 == 0)
        entry->usual_codes[block.start / 16 % 2] = (uint16_t)glh_usual_code(block, true);
    thread->uncounted_left--;
    glh_set_hook(thread, NULL);
    return start;
}

GLH_INLINE void *glh_light_finish(struct glh_cache_entry *entry, void *start, uint64_t bytes)
{
    struct glh_thread_state *thread = glh_self;
    uintptr_t address = (uintptr_t)start;
    uint16_t code = entry->usual_codes[address / 16 % 2];
    uint16_t *place = glh_near_code_at(&thread->near, address);
    if (GLH_UNLIKELY(!place || !code || entry->usual_bytes != bytes || thread->uncounted_left <= 0))
        return glh_light_finish_unusual(entry, start, bytes);
    __atomic_store_n(place, code, __ATOMIC_RELAXED);
    thread->uncounted_left--;
    glh_set_hook(thread, NULL);
    return start;
}

/* False, having done nothing, unless the thread has counters of its own and its batch has room. */
GLH_INLINE bool glh_fast_count_free(struct glh_thread_state *thread, struct glh_live_block block)
{
    struct glh_owner_counters *counters = glh_own_counters(thread, block.context);
    int64_t growth = thread->growth - (int64_t)block.bytes;
    if (GLH_UNLIKELY(!counters || growth < thread->least_growth))
        return false;
    thread->growth = growth;
    glh_counters_remove_blocks(counters, 1, block.bytes);
    return true;
}

/* Under --light: whether an entry's code is that of an uncounted block at `start`. With glibc no
 * other block can begin in its granule, so the palette need not be read. */
GLH_INLINE bool glh_is_uncounted(unsigned code, uintptr_t start)
{
    return glh_code_is_uncounted(code) && (GLH_LIKELY(!glh_process.heap.tiny_below) ||
                                           glh_tag_is_for(GLH_PEEK(glh_palette[code]), start));
}

/* Within the hook, counts a small block as freed; or returns false, having done nothing. */
GLH_INLINE bool glh_fast_free(struct glh_thread_state *thread, uintptr_t start)
{
    uint16_t *entry = glh_code_at(&glh_process.heap, &thread->near, start);
    if (GLH_UNLIKELY(!entry))
        return false;
    unsigned code = GLH_PEEK(*entry);
    if (glh_liveness.light_below) {
        if (GLH_UNLIKELY(!glh_is_uncounted(code, start)))
            return false;
        thread->hook_context = GLH_CONTEXT_OF_CODE + code;
    } else {
        uint32_t tag = GLH_PEEK(glh_palette[code]);
        struct glh_live_block block = glh_tagged_block(start, tag);
        if (GLH_UNLIKELY(!glh_tag_is_for(tag, start) || !glh_liveness.fast_epoch ||
                         !glh_fast_count_free(thread, block)))
            return false; /* also for an empty entry, since context 0 has no counters */
        thread->hook_context = block.context;
    }
    __atomic_store_n(entry, 0, __ATOMIC_RELAXED);
    return true;
}

/* The body of a hook that returns a new block, and that cannot throw. The general code drains. */
#define GLH_RETURN_FAST(origin, bytes, is_light, allocation, otherwise)                            \
    struct glh_thread_state *thread = glh_fast_thread();                                           \
    if (GLH_UNLIKELY(!thread || (glh_is_buffered() && glh_sampler_has_samples(&thread->sampler)))) \
        return otherwise;                                                                          \
    struct glh_cache_entry *entry =                                                                \
        glh_fast_enter(thread, GLH_THIS_CALL(), origin, bytes, is_light);                          \
    if (GLH_UNLIKELY(!entry))                                                                      \
        return otherwise;                                                                          \
    return (is_light) ? glh_light_finish(entry, allocation, bytes)                                 \
                      : glh_fast_finish(entry, allocation, bytes)
