#include "preload/core/state.h"

GLH_HOT_DATA struct glh_process glh_process;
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
