/* What the samples of a heap object show of the types in it. */
#pragma once
#include "report/symbols/naming/candidate.h"

/* A sample that was made through a pointer to `type`, which pointed `start` into the block. */
struct glh_observation {
    const struct glh_type *type;
    int64_t start;               /* negative if unknown */
    uint64_t block, block_bytes; /* the block's address is 0 if unknown */
};

struct glh_observations {
    GArray *all;     /* struct glh_observation */
    size_t examined; /* samples, of which some gave one */
};

struct glh_observations glh_observe(glh_symbols *symbols, const GPtrArray *samples);

/* If they show objects of several types in one block, a type with no size that is named for those;
 * else NULL. With `is_chunk`, the code has shown that blocks are handed out in pieces; then one
 * type is a pool too, unless its objects lie at regular offsets. */
const struct glh_type *glh_pool_type(glh_symbolizer *symbolizer, const GArray *observations,
                                     bool is_chunk, bool has_one_layout);
