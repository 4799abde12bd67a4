/* The blocks that a program has told LeakSanitizer to ignore. */
#pragma once
#include "preload/core/state.h"

/* The depth of this thread's calls of __lsan_disable. */
extern GLH_PRIVATE __thread int glh_ignores_new_blocks;

/* Only the first byte of each, until it is freed. */
extern GLH_PRIVATE struct glh_ranges glh_ignored_blocks;

static inline void glh_ignore_block(struct glh_live_block block)
{
    if (block.context)
        glh_ranges_add(&glh_ignored_blocks, (struct glh_live_block){block.start, 1, block.context});
}
