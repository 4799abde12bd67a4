#include "preload/core/state.h"

GLH_HOT_DATA struct glh_process glh_process = {.mappings.is_scattered = true};
struct glh_liveness glh_liveness;

struct glh_live_block glh_block_at(uintptr_t address, enum glh_layer *layer)
{
    *layer = GLH_LAYER_POOL;
    struct glh_live_block block = glh_ranges_find(&glh_process.pools, address, address + 1);
    if (!block.context) {
        *layer = GLH_LAYER_HEAP;
        block = glh_blocks_find(&glh_process.heap, address);
    }
    if (!block.context) {
        *layer = GLH_LAYER_MAPPING;
        block = glh_ranges_find(&glh_process.mappings, address, address + 1);
    }
    return block;
}

static uint64_t fast_mode(void)
{
    if (!GLH_LOAD(glh_liveness.recording) || GLH_LOAD(glh_process.extras))
        return 0;
    bool is_careful =
        glh_process.is_buffered || glh_process.settings.min_block || glh_process.heap.tiny_below;
    return GLH_LOAD(glh_process.cache_epoch) + (is_careful             ? GLH_FAST_CAREFUL
                                                : glh_process.is_light ? GLH_FAST_LIGHT
                                                                       : GLH_FAST_EXACT);
}

void glh_choose_fast_path(void)
{
    uint64_t mode;
    do { /* another thread may be making a change too */
        mode = fast_mode();
        GLH_STORE_FENCED(glh_liveness.fast_mode, mode);
    } while (mode != fast_mode());
}

void glh_set_extra(enum glh_extra extra, bool is_on)
{
    if (is_on)
        __atomic_or_fetch(&glh_process.extras, extra, __ATOMIC_SEQ_CST);
    else
        __atomic_and_fetch(&glh_process.extras, ~(uint32_t)extra, __ATOMIC_SEQ_CST);
    glh_choose_fast_path();
}
