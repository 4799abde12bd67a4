#include "preload/heap/tagging.h"

#include "preload/core/next.h"
#include "preload/core/start.h"
#include "preload/heap/ignored.h"
#include "preload/heap/pools.h"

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

static struct glh_context *context_of_small_blocks(void)
{
    static const char text[] = "small blocks";
    return glh_context_for(NULL, glh_name_for(text, sizeof text - 1), GLH_FROM_MALLOC);
}

static struct glh_hook enter_with(struct glh_thread_state *thread, struct glh_context *context,
                                  enum glh_counting counting)
{
    thread->hook_context = context ? context->id : 0;
    return (struct glh_hook){thread, context ? glh_make_own_counters(thread, context) : NULL,
                             counting};
}

static struct glh_hook enter_for_small_block(struct glh_thread_state *thread)
{
    if (thread->small_blocks.counters) {
        thread->hook_context = thread->small_blocks.context;
        return (struct glh_hook){thread, thread->small_blocks.counters};
    }
    struct glh_hook hook = enter_with(thread, context_of_small_blocks(), GLH_COUNTED);
    thread->small_blocks.context = thread->hook_context;
    thread->small_blocks.counters = hook.counters;
    return hook;
}

static struct glh_hook find_context(struct glh_thread_state *thread,
                                    const struct glh_hook_frame *call, enum glh_origin origin,
                                    uint64_t bytes)
{
    if (bytes < glh_process.settings.min_block)
        return enter_for_small_block(thread);
    bool is_short = glh_process.heap.is_light && bytes < GLH_SMALL_BYTES;
    uint64_t key = glh_stack_cache_key(call, origin, is_short, GLH_LOAD(glh_process.cache_epoch));
    const struct glh_cache_entry *entry =
        glh_stack_cache_find(&thread->stack_cache, call, key, is_short);
    if (GLH_LIKELY(entry)) {
        thread->hook_context = entry->context;
        return (struct glh_hook){thread, entry->counters, is_short ? GLH_UNCOUNTED : GLH_COUNTED};
    }
    if (!is_short)
        return enter_with(thread, glh_context_of_call(thread, call, origin), GLH_COUNTED);
    struct glh_context *context = glh_short_context_of_call(thread, call, origin);
    return enter_with(thread, context,
                      context && glh_context_is_busy(context) ? GLH_UNCOUNTED : GLH_COUNTED);
}

struct glh_hook glh_find_context(struct glh_thread_state *thread, const struct glh_hook_frame *call,
                                 enum glh_origin origin, uint64_t bytes)
{
    struct glh_hook hook = find_context(thread, call, origin, bytes);
    /* A rare stack's lines are cold, and can come while the allocator works. */
    uint32_t tag = glh_tag_of((struct glh_live_block){0, bytes, thread->hook_context});
    __builtin_prefetch(&glh_palette[glh_first_code(tag, false, GLH_COUNTED)]);
    __builtin_prefetch(hook.counters, 1);
    return hook;
}

void glh_withdraw_block(struct glh_live_block block)
{
    glh_ranges_take(&glh_ignored_blocks, block.start);
    if (glh_is_buffered())
        glh_drain_for_block(block);
    glh_pools_drop_within(block.start, block.start + block.bytes);
    glh_tell_simulator(GLH_REQUEST_BLOCK_REMOVE, block.start, block.bytes, GLH_LAYER_HEAP, 0, 0);
}

/* The gaps are random, or a loop's period could hide one of its sites. */
static enum glh_counting draw_counting(struct glh_thread_state *thread)
{
    if (thread->uncounted_left-- > 0)
        return GLH_UNCOUNTED;
    uint64_t random = glh_mix(++thread->draws);
    thread->uncounted_left =
        (int32_t)((glh_mix(random ^ random >> 32) >> 32) % (2 * GLH_LIGHT_WEIGHT - 1));
    return GLH_COUNTED_FOR_MANY;
}

GLH_INLINE bool tag(struct glh_thread_state *thread, struct glh_live_block *block)
{
    if ((block->bytes < GLH_SMALL_BYTES &&
         glh_blocks_add_small(&glh_process.heap, &thread->near, *block,
                              glh_process.heap.is_light)) ||
        glh_blocks_add(&glh_process.heap, *block))
        return true;
    block->counting = GLH_COUNTED;
    return glh_blocks_add(&glh_process.heap, *block);
}

void *glh_after_allocation(const struct glh_hook *hook, void *start, uint64_t bytes)
{
    struct glh_thread_state *thread = hook->thread;
    if (GLH_UNLIKELY(!thread || !start)) {
        if (start && !glh_self && glh_liveness.recording)
            glh_count(GLH_LOST_BLOCKS, 1);
        return start;
    }
    struct glh_live_block block = {(uintptr_t)start, bytes, thread->hook_context,
                                   hook->counting == GLH_COUNTED ? GLH_COUNTED
                                                                 : draw_counting(thread)};
    if (GLH_UNLIKELY(!block.context || !tag(thread, &block))) {
        glh_count(GLH_LOST_BLOCKS, 1);
        return start;
    }
    if (GLH_UNLIKELY(glh_ignores_new_blocks))
        glh_ignore_block(block);
    uint64_t weight = glh_weight_of(block);
    if (!weight)
        return start;
    if (GLH_LIKELY(hook->counters)) {
        glh_counters_add_blocks(hook->counters, weight, bytes);
    } else if (!glh_counters_change(thread, block.context, (int64_t)weight,
                                    (int64_t)(weight * bytes), 0, 0)) {
        glh_blocks_take(&glh_process.heap, block.start);
        glh_count(GLH_LOST_BLOCKS, 1);
        return start;
    }
    glh_heap_grow(thread, weight * bytes);
    if (GLH_UNLIKELY(glh_process.extras & GLH_SIMULATED)) {
        glh_announce_block(block, GLH_LAYER_HEAP);
        glh_heap_tick(); /* no sample does it */
    }
    return start;
}

void glh_count_free(struct glh_thread_state *thread, struct glh_live_block block)
{
    uint64_t weight = glh_weight_of(block), bytes = weight * block.bytes;
    if (!weight || !block.context)
        return;
    struct glh_owner_counters *counters = thread ? glh_own_counters(thread, block.context) : NULL;
    if (GLH_LIKELY(counters)) {
        glh_heap_shrink(thread, bytes);
        glh_counters_remove_blocks(counters, weight, block.bytes);
    } else if (glh_counters_change(thread, block.context, 0, 0, (int64_t)weight, (int64_t)bytes) &&
               glh_self) {
        glh_heap_shrink(glh_self, bytes);
    }
}
