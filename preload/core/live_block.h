/* A heap block, a mapping or a declared block, as the maps hold it. */
#pragma once
#include "preload/core/base.h"

enum { GLH_CONTEXT_BITS = 21 };

struct glh_live_block {
    uintptr_t start;
    uint64_t bytes;
    uint32_t context; /* 0: there is no block */
    uint32_t code;    /* of a small heap block that comes from the map, or 0: see palette.h */
};
