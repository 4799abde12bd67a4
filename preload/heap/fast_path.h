/* The usual allocation and the usual free, in as few instructions as will do. Anything else is left
 * to the general code of tagging.h, to which a hook passes by a tail call. */
#pragma once
#include "preload/heap/tag_cache.h"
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

/* Each function that takes a `mode` is compiled once for each glh_fast_mode. */
GLH_INLINE bool glh_fast_is_light(enum glh_fast_mode mode)
{
    return mode == GLH_FAST_CAREFUL ? glh_process.is_light : mode == GLH_FAST_LIGHT;
}

/* The tag of an empty block from this call, or 0. */
GLH_INLINE uint32_t glh_fast_tag(struct glh_thread_state *thread, const struct glh_hook_frame *call,
                                 enum glh_origin origin, uint64_t bytes, uint64_t epoch,
                                 enum glh_fast_mode mode)
{
    if (mode == GLH_FAST_CAREFUL) {
        if (glh_is_buffered() && glh_sampler_has_samples(&thread->sampler))
            return 0; /* the general code drains */
        if (GLH_UNLIKELY(bytes < glh_process.settings.min_block))
            return glh_tag_of(thread->small_blocks, 0, 0);
    }
    struct glh_stack_cache *cache = &thread->stack_cache;
    const struct glh_cache_entry *entry =
        glh_fast_is_light(mode)
            ? glh_stack_cache_find(cache, call, glh_stack_cache_key(call, origin, true, epoch),
                                   true)
            : glh_stack_cache_find(cache, call, glh_stack_cache_key(call, origin, false, epoch),
                                   false);
    return entry ? GLH_KNOWN_NONZERO(entry->tag) : 0;
}

/* Enters the hook and returns the small block's slot; or returns NULL, having done nothing. */
GLH_INLINE struct glh_tag_slot *glh_fast_enter(struct glh_thread_state *thread,
                                               const struct glh_hook_frame *call,
                                               enum glh_origin origin, uint64_t bytes,
                                               uint64_t epoch, enum glh_fast_mode mode)
{
    glh_set_hook(thread, call);
    uint32_t tag = glh_fast_tag(thread, call, origin, bytes, epoch, mode);
    struct glh_tag_slot *slot =
        GLH_LIKELY(tag) ? glh_slot_for_tag(&thread->tag_cache, tag + (uint32_t)bytes) : NULL;
    if (GLH_LIKELY(slot))
        thread->hook_tag = tag + (uint32_t)bytes;
    else
        glh_set_hook(thread, NULL);
    return slot;
}

/* These three finish what glh_fast_finish does not, so that it need keep nothing across a call. */
static __attribute__((noinline, unused)) void *glh_finish_slowly(void *start, uint64_t bytes)
{
    GLH_HOOK = {glh_self};
    return glh_after_allocation(&hook, start, bytes);
}

static __attribute__((noinline, unused)) void *glh_finish_batch(void *start,
                                                                struct glh_tag_slot *slot)
{
    glh_slot_settle(slot);
    glh_set_hook(glh_self, NULL);
    return start;
}

static __attribute__((noinline, unused)) void *glh_finish_growth(void *start)
{
    glh_heap_publish(glh_self);
    glh_set_hook(glh_self, NULL);
    return start;
}

/* Tags and counts the block, and leaves the hook. */
GLH_INLINE void *glh_fast_finish(struct glh_thread_state *thread, struct glh_tag_slot *slot,
                                 void *start, enum glh_fast_mode mode)
{
    uintptr_t address = (uintptr_t)start;
    unsigned table =
        mode == GLH_FAST_CAREFUL ? glh_table_for(&glh_process.heap, glh_tag_bytes(slot->tag)) : 0;
    if (GLH_UNLIKELY(!start || !glh_is_near(thread->near, table, address) ||
                     !glh_put_code(thread->near, table, address, slot->code)))
        return glh_finish_slowly(start, glh_tag_bytes(slot->tag));
    if (glh_fast_is_light(mode)) {
        if (GLH_UNLIKELY(++slot->allocations >= GLH_LIGHT_BATCH))
            return glh_finish_batch(start, slot);
    } else {
        uint64_t bytes = glh_tag_bytes(slot->tag);
        glh_counters_add_blocks(slot->counters, 1, bytes);
        thread->growth += (int64_t)bytes;
        if (GLH_UNLIKELY(thread->growth > thread->most_growth))
            return glh_finish_growth(start);
    }
    glh_set_hook(thread, NULL);
    return start;
}

/* The slot of the small block at `start`, and the block's first byte in the map; or NULL. */
GLH_INLINE struct glh_tag_slot *glh_fast_find(struct glh_thread_state *thread, uintptr_t start,
                                              uint8_t **entry, enum glh_fast_mode mode)
{
#pragma GCC unroll 3
    for (unsigned table = 0; table < GLH_TAG_TABLES; table++) {
        if ((table && mode != GLH_FAST_CAREFUL) ||
            GLH_UNLIKELY(!glh_is_near(thread->near, table, start)))
            continue;
        struct glh_code_place place = glh_near_place(thread->near, table, start);
        struct glh_tag_slot *slot =
            glh_slot_for_code(&thread->tag_cache, glh_code_in(place), start);
        if (GLH_LIKELY(slot)) {
            *entry = &place.first_bytes[place.index];
            return slot;
        }
    }
    return NULL;
}

/* False, having done nothing, unless the thread's batch has room. */
GLH_INLINE bool glh_fast_count_free(struct glh_thread_state *thread, struct glh_tag_slot *slot,
                                    enum glh_fast_mode mode)
{
    if (glh_fast_is_light(mode)) {
        if (GLH_UNLIKELY(slot->frees >= GLH_LIGHT_BATCH))
            return false;
        slot->frees++;
        return true;
    }
    uint64_t bytes = glh_tag_bytes(slot->tag);
    int64_t growth = thread->growth - (int64_t)bytes;
    if (GLH_UNLIKELY(growth < thread->least_growth))
        return false;
    thread->growth = growth;
    glh_counters_remove_blocks(slot->counters, 1, bytes);
    return true;
}

/* Within the hook, counts a small block as freed; or returns false, having done nothing. */
GLH_INLINE bool glh_fast_free(struct glh_thread_state *thread, uintptr_t start,
                              enum glh_fast_mode mode)
{
    uint8_t *entry;
    struct glh_tag_slot *slot = glh_fast_find(thread, start, &entry, mode);
    if (GLH_UNLIKELY(!slot || !glh_fast_count_free(thread, slot, mode)))
        return false;
    thread->hook_tag = slot->tag;
    GLH_STORE(*entry, 0);
    return true;
}

/* The body of a hook that returns a new small block, and that cannot throw. */
#define GLH_RETURN_FAST(origin, bytes, epoch, mode, allocation, otherwise)                         \
    struct glh_thread_state *thread = glh_fast_thread();                                           \
    struct glh_tag_slot *slot =                                                                    \
        thread ? glh_fast_enter(thread, GLH_THIS_CALL(), origin, bytes, epoch, mode) : NULL;       \
    if (GLH_UNLIKELY(!slot))                                                                       \
        return otherwise;                                                                          \
    return glh_fast_finish(thread, slot, allocation, mode)
