/* Where an access would go if its object were laid out otherwise. Needs no libc. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "format/whatif.h"

/* Addresses that the program does not use, for what outgrows its block or leaves it. Starts zeroed.
 */
struct glh_new_space {
    uint64_t used;
    uint64_t live_blocks;       /* of an arena */
    uint64_t matrix, row_count; /* of a matrix whose rows are blocks */
};

struct glh_placed_block {
    uint64_t start, bytes;
    uint64_t moved_to; /* from glh_mapping_place */
};

/* The bytes from `first` to `last`, both included. */
struct glh_extent {
    uint64_t first, last;
};

enum { GLH_MOST_EXTENTS = 64 }; /* the bytes of the widest access */

/* What a change spares of the allocator's work for a block: nothing, touching the pages that the
 * block has left, or the whole calls. */
enum glh_spared { GLH_SPARES_NOTHING, GLH_SPARES_PAGES, GLH_SPARES_CALLS };

/* `mapping` may be NULL. */
enum glh_spared glh_mapping_spares(const struct glh_mapping *mapping);

/* Makes room for a new block. `before` is the room of a freed block of the same place and size,
 * which an allocator would use again; or 0. Returns 0 if the mapping does not fit the block. */
uint64_t glh_mapping_place(const struct glh_mapping *mapping, struct glh_new_space *space,
                           uint64_t start, uint64_t bytes, uint64_t before);
void glh_mapping_release(const struct glh_mapping *mapping, struct glh_new_space *space);

/* Returns how many extents an access becomes: none for padding. A `bulk` access is one of memset
 * or memcpy, which would still run straight through a transposed matrix. */
size_t glh_mapping_apply(const struct glh_mapping *mapping, struct glh_placed_block block,
                         struct glh_extent access, bool is_bulk,
                         struct glh_extent extents[GLH_MOST_EXTENTS]);
