#include "preload/heap/tagging.h"

#include "preload/core/next.h"
#include "preload/core/start.h"
#include "preload/heap/ignored.h"
#include "preload/heap/pools.h"
#include "preload/heap/tag_cache.h"

/* From this many blocks on, a context is worth one of the few short codes. */
enum { BUSY_BLOCKS = 256 };

__thread int glh_ignores_new_blocks;
struct glh_ranges glh_ignored_blocks;

struct glh_thread_state *glh_enter_slowly(const struct glh_hook_frame *call)
{
    struct glh_thread_state *thread = glh_thread_current();
    glh_find_next();
    if (!thread)
        return NULL;
    /* A hook that is no farther up the stack than this one was left by longjmp from a handler. */
    if (thread->on_work_stack || thread->in_handler || (thread->hook && call < thread->hook))
        return NULL;
    thread->hook = call;
    return thread;
}

static uint32_t context_of_small_blocks(struct glh_thread_state *thread)
{
    static const char text[] = "small blocks";
    if (!thread->small_blocks)
        thread->small_blocks = glh_context_id(
            glh_context_for(0, glh_name_for(text, sizeof text - 1), GLH_FROM_MALLOC));
    return thread->small_blocks;
}

static uint32_t context_of_stack(struct glh_thread_state *thread, const struct glh_hook_frame *call,
                                 enum glh_origin origin, uint64_t bytes)
{
    bool is_short = glh_process.is_light && bytes < GLH_SMALL_BYTES;
    uint64_t key = glh_stack_cache_key(call, origin, is_short, GLH_LOAD(glh_process.cache_epoch));
    const struct glh_cache_entry *entry =
        glh_stack_cache_find(&thread->stack_cache, call, key, is_short);
    return entry ? glh_tag_context(entry->tag)
                 : glh_context_id(glh_context_of_call(thread, call, origin, is_short));
}

void glh_find_context(struct glh_thread_state *thread, const struct glh_hook_frame *call,
                      enum glh_origin origin, uint64_t bytes)
{
    uint32_t context = bytes < glh_process.settings.min_block
                           ? context_of_small_blocks(thread)
                           : context_of_stack(thread, call, origin, bytes);
    thread->hook_tag = glh_tag_of(context, 0, 0);
    /* A rare stack's lines are cold, and can come while the allocator works. */
    uint32_t tag = glh_tag_of(context, 0, bytes);
    if (bytes < GLH_SMALL_BYTES && !glh_slot_for_tag(&thread->tag_cache, tag))
        glh_code_prefetch(tag);
    __builtin_prefetch(glh_own_counters(thread, context), 1);
}

void glh_withdraw_block(struct glh_live_block block)
{
    glh_ranges_take(&glh_ignored_blocks, block.start);
    if (glh_is_buffered())
        glh_drain_for_block(block);
    glh_pools_drop_within(block.start, block.start + block.bytes);
    glh_tell_simulator(GLH_REQUEST_BLOCK_REMOVE, block.start, block.bytes, GLH_LAYER_HEAP, 0, 0);
}

/* Returns the thread's own counters for the block, or NULL; and takes its context if it fails. */
GLH_INLINE struct glh_owner_counters *tag(struct glh_thread_state *thread,
                                          struct glh_live_block *block)
{
    struct glh_blocks *heap = &glh_process.heap;
    const struct glh_tag_slot *slot =
        block->bytes < GLH_SMALL_BYTES
            ? glh_slot_for_tag(&thread->tag_cache, glh_tag_of(block->context, 0, block->bytes))
            : NULL;
    unsigned table = glh_table_for(heap, block->bytes);
    if (slot && glh_come_near(heap, thread->near, table, block->start) &&
        glh_put_code(thread->near, table, block->start, slot->code))
        return slot->counters;
    struct glh_owner_counters *counters = glh_own_counters(thread, block->context);
    if (!glh_blocks_add(heap, block, counters && counters->allocations >= BUSY_BLOCKS))
        block->context = 0;
    else if (counters)
        glh_tag_cache_add(thread, block, counters);
    return counters;
}

void *glh_after_allocation(const struct glh_hook *hook, void *start, uint64_t bytes)
{
    struct glh_thread_state *thread = hook->thread;
    if (GLH_UNLIKELY(!thread || !start)) {
        if (start && !glh_self && glh_liveness.recording)
            glh_count(GLH_LOST_BLOCKS, 1);
        return start;
    }
    struct glh_live_block block = {(uintptr_t)start, bytes, glh_tag_context(thread->hook_tag)};
    struct glh_owner_counters *counters = block.context ? tag(thread, &block) : NULL;
    if (GLH_UNLIKELY(!block.context)) {
        glh_count(GLH_LOST_BLOCKS, 1);
        return start;
    }
    if (GLH_UNLIKELY(glh_ignores_new_blocks))
        glh_ignore_block(block);
    if (GLH_LIKELY(counters)) {
        glh_counters_add_blocks(counters, 1, bytes);
        counters->largest_block = GLH_MAX(bytes, counters->largest_block);
    } else if (!glh_counters_change(thread, block.context, 1, (int64_t)bytes, 0, 0)) {
        glh_blocks_take(&glh_process.heap, block.start);
        glh_count(GLH_LOST_BLOCKS, 1);
        return start;
    }
    glh_heap_grow(thread, bytes);
    if (GLH_UNLIKELY(glh_process.extras & GLH_SIMULATED)) {
        glh_announce_block(block, GLH_LAYER_HEAP);
        glh_heap_tick(); /* no sample does it */
    }
    return start;
}

void glh_count_free(struct glh_thread_state *thread, uint32_t context, uint64_t bytes)
{
    if (!context)
        return;
    struct glh_owner_counters *counters = thread ? glh_own_counters(thread, context) : NULL;
    if (GLH_LIKELY(counters)) {
        glh_heap_shrink(thread, bytes);
        glh_counters_remove_blocks(counters, 1, bytes);
    } else if (glh_counters_change(thread, context, 0, 0, 1, (int64_t)bytes) && glh_self) {
        glh_heap_shrink(glh_self, bytes);
    }
}

void glh_expect_frees_like(struct glh_thread_state *thread, const struct glh_live_block *block)
{
    struct glh_owner_counters *counters = glh_own_counters(thread, block->context);
    if (counters)
        glh_tag_cache_add(thread, block, counters);
}
