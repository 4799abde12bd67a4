#include "preload/heap/tagging.h"

#include "preload/core/next.h"
#include "preload/core/start.h"
#include "preload/heap/pools.h"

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

struct glh_tally *glh_find_context(struct glh_thread_state *thread,
                                   const struct glh_hook_frame *call, enum glh_origin origin,
                                   uint64_t bytes)
{
    bool is_small = bytes < glh_process.settings.min_block;
    struct glh_context *context =
        is_small ? context_of_small_blocks() : glh_context_of_call(thread, call, origin);
    struct glh_tally *counters = context ? glh_make_own_counters(thread, context) : NULL;
    thread->hook_context = context ? context->id : 0;
    if (is_small && counters) {
        thread->small_blocks = &thread->small_blocks_entry;
        thread->small_blocks->counters = counters;
        thread->small_blocks->context = context->id;
    }
    return counters;
}

void glh_withdraw_block(struct glh_live_block block)
{
    glh_pools_drop_within(block.start, block.start + block.bytes);
    glh_tell_simulator(GLH_REQUEST_BLOCK_REMOVE, block.start, block.bytes, GLH_LAYER_HEAP, 0, 0);
}

void glh_tag_slowly(struct glh_thread_state *thread, struct glh_live_block block)
{
    if (block.context && glh_blocks_add(&glh_process.heap, block) &&
        glh_counters_change(thread, block.context, 1, (int64_t)block.bytes, 0, 0)) {
        glh_announce_block(block, GLH_LAYER_HEAP);
        glh_heap_grow(thread, block.bytes);
        glh_heap_tick(); /* under the simulator, no sample does it */
    } else {
        glh_blocks_take(&glh_process.heap, block.start);
        glh_count(GLH_LOST_BLOCKS, 1);
    }
}

void glh_count_free_slowly(struct glh_thread_state *thread, struct glh_live_block block)
{
    if (glh_counters_change(thread, block.context, 0, 0, 1, (int64_t)block.bytes) && glh_self)
        glh_heap_shrink(glh_self, block.bytes);
}

void *glh_finish_allocation(struct glh_tally *counters, void *start, uint64_t bytes)
{
    GLH_HOOK = {glh_self, counters};
    return glh_after_allocation(&hook, start, bytes);
}
