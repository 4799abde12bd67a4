#include "preload/heap/pools.h"

#include "preload/core/drain.h"
#include "preload/core/state.h"
#include "preload/heap/callers.h"
#include "preload/heap/counters.h"

static struct glh_context *context_named(struct glh_thread_state *thread,
                                         const struct glh_hook_frame *call, struct glh_name *name)
{
    /* One name is one object, so the stack of its first block serves for all. */
    struct glh_context *context = GLH_LOAD(name->pool_context);
    if (!context || context->made_in != glh_process.generation) {
        context = glh_context_for(glh_stack_of_call(thread, call), name, GLH_FROM_POOL);
        GLH_STORE(name->pool_context, context);
    }
    return context;
}

void glh_pool_declare(struct glh_thread_state *thread, const struct glh_hook_frame *call,
                      uintptr_t start, uint64_t bytes, struct glh_name *name)
{
    if (!start || !bytes || (start | bytes | (start + bytes)) >> GLH_ADDRESS_BITS) {
        glh_count(GLH_MISUSE_BLOCK, 1);
        return;
    }
    if (glh_ranges_find(&glh_process.pools, start, start + bytes).context) {
        glh_count(GLH_MISUSE_OVERLAP, 1);
        return;
    }
    if (!(glh_process.extras & GLH_HAS_POOLS))
        glh_set_extra(GLH_HAS_POOLS, true);
    const struct glh_context *context = context_named(thread, call, name);
    struct glh_live_block block = {start, bytes, glh_context_id(context)};
    if (!context || !glh_ranges_add(&glh_process.pools, block)) {
        glh_count(GLH_LOST_BLOCKS, 1);
        return;
    }
    glh_counters_change(thread, block.context, 1, (int64_t)bytes, 0, 0);
    glh_announce_block(block, GLH_LAYER_POOL);
}

static bool release(struct glh_thread_state *thread, uintptr_t start)
{
    struct glh_live_block block = glh_ranges_take(&glh_process.pools, start);
    if (!block.context)
        return false;
    glh_counters_change(thread, block.context, 0, 0, 1, (int64_t)block.bytes);
    glh_tell_simulator(GLH_REQUEST_BLOCK_REMOVE, start, block.bytes, GLH_LAYER_POOL, 0, 0);
    return true;
}

void glh_pool_release(struct glh_thread_state *thread, uintptr_t start)
{
    if (glh_is_buffered())
        glh_drain_for_bytes(glh_ranges_find(&glh_process.pools, start, start + 1).bytes);
    if (!release(thread, start))
        glh_count(GLH_MISUSE_RELEASE, 1);
}

static bool drop(struct glh_live_block block, void *unused)
{
    (void)unused;
    release(glh_self, block.start);
    return true;
}

void glh_pools_drop_within(uintptr_t start, uintptr_t end)
{
    if (glh_process.extras & GLH_HAS_POOLS)
        glh_ranges_visit(&glh_process.pools, start, end, drop, NULL);
}
