/* A heap block, a mapping or a declared block, as the maps hold it. */
#pragma once
#include "preload/core/base.h"

enum { GLH_CONTEXT_BITS = 21 };

/* Under --light, one small block in GLH_LIGHT_WEIGHT is counted, and stands for the others. */
enum glh_counting { GLH_COUNTED, GLH_UNCOUNTED, GLH_COUNTED_FOR_MANY };
enum { GLH_LIGHT_WEIGHT = 128 };

struct glh_live_block {
    uintptr_t start;
    uint64_t bytes;
    uint32_t context; /* 0: there is no block */
    enum glh_counting counting;
};

GLH_INLINE uint64_t glh_weight_of(struct glh_live_block block)
{
    return block.counting == GLH_COUNTED     ? 1
           : block.counting == GLH_UNCOUNTED ? 0
                                             : GLH_LIGHT_WEIGHT;
}
