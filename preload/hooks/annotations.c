/* The library's side of glheap.h. */
#include "include/glheap.h"
#include "preload/core/start.h"
#include "preload/core/system.h"
#include "preload/heap/pools.h"
#include "preload/heap/shared.h"
#include "preload/heap/tagging.h"

/* NULL, which is counted, for text that is no name. */
static struct glh_name *read_name(struct glh_thread_state *thread, const char *text)
{
    size_t length = 0;
    for (; length < GLH_MAX_NAME_BYTES; length++) {
        uintptr_t page = glh_page_down((uintptr_t)(text + length));
        if (!page || (page != thread->name_page && !glh_can_read(page))) {
            length = 0;
            break;
        }
        thread->name_page = page; /* so that a pool pays no system call for each block */
        if (!text[length])
            break;
    }
    if (!length)
        glh_count(GLH_MISUSE_NAME, 1);
    return length ? glh_name_for(text, length) : NULL;
}

static void retag(struct glh_live_block block, enum glh_layer layer)
{
    struct glh_ranges *ranges =
        layer == GLH_LAYER_POOL ? &glh_process.pools : &glh_process.mappings;
    if (layer == GLH_LAYER_HEAP)
        glh_blocks_add(&glh_process.heap, &block, false);
    else
        glh_ranges_add(ranges, block);
    if (layer == GLH_LAYER_MAPPING)
        glh_shared_retag(block);
    glh_announce_block(block, layer);
}

static void name_block(const void *address, const char *text)
{
    GLH_HOOK = {glh_enter(GLH_THIS_CALL())};
    struct glh_name *name = hook.thread ? read_name(hook.thread, text) : NULL;
    if (!name)
        return;
    enum glh_layer layer;
    struct glh_live_block block = glh_block_at((uintptr_t)address, &layer);
    const struct glh_context *old = glh_context_with_id(block.context);
    if (!old) {
        glh_count(GLH_MISUSE_BLOCK, 1);
        return;
    }
    struct glh_context *context = glh_context_for(old->stack, name, old->origin);
    if (!context || context == old)
        return;
    context->maps_files |= old->maps_files;
    /* The allocation moves with the block, so that the totals stay as they were. */
    int64_t bytes = (int64_t)block.bytes;
    bool was_counted = glh_counters_change(hook.thread, old->id, -1, -bytes, 0, 0);
    glh_counters_change(hook.thread, context->id, 1, bytes, 0, 0);
    block.context = context->id;
    retag(block, layer);
    if (layer == GLH_LAYER_HEAP) {
        hook.thread->growth += was_counted ? 0 : bytes;
        glh_heap_renew_peak(hook.thread);
    }
}

static void declare(const void *start, size_t bytes, const char *text)
{
    GLH_HOOK = {glh_enter(GLH_THIS_CALL())};
    struct glh_name *name = hook.thread ? read_name(hook.thread, text) : NULL;
    if (name)
        glh_pool_declare(hook.thread, GLH_THIS_CALL(), (uintptr_t)start, bytes, name);
}

static void release(const void *start)
{
    GLH_HOOK = {glh_enter(GLH_THIS_CALL())};
    if (hook.thread)
        glh_pool_release(hook.thread, (uintptr_t)start);
}

static void begin_phase(const char *text)
{
    GLH_HOOK = {glh_enter(GLH_THIS_CALL())};
    struct glh_name *name = hook.thread ? read_name(hook.thread, text) : NULL;
    if (name) {
        glh_drain_all();
        GLH_STORE(glh_annotations.phase, name);
        glh_announce_phase();
    }
}

static void set_paused(int paused)
{
    if (!glh_process_ready())
        return;
    glh_drain_all();
    GLH_STORE(glh_annotations.paused, paused != 0);
    glh_tell_simulator(GLH_REQUEST_PAUSE, paused != 0, 0, 0, 0, 0);
}

GLH_EXPORT const struct glheap_calls glheap_calls_1 = {name_block, declare, release, begin_phase,
                                                       set_paused};
