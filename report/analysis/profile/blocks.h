/* Names heap blocks for the commands that have no recording. It makes a small one, so that the
 * names and types are those that `report` gives. */
#pragma once
#include "report/symbols/symbols.h"

typedef struct glh_block_namer glh_block_namer;

/* An address in a binary's file. */
struct glh_code_address {
    const char *path; /* interned */
    uint64_t address;
};

/* Has room for so many blocks and accesses. */
glh_block_namer *glh_block_namer_new(glh_symbolizer *symbolizer, size_t count);
void glh_block_namer_free(glh_block_namer *namer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_block_namer, glh_block_namer_free)

/* `calls` lie within the call instructions, innermost first. `bytes` may be 0 for unknown. Returns
 * the blocks' number. */
uint32_t glh_block_namer_add(glh_block_namer *namer, const struct glh_code_address *calls,
                             size_t depth, uint64_t blocks, uint64_t bytes);

/* An access is evidence of a block's type. */
void glh_block_namer_add_access(glh_block_namer *namer, uint32_t number,
                                struct glh_code_address code, int64_t offset, uint64_t block_bytes);

/* Nothing can be added after this. The answer lasts as long as the symbolizer. */
const struct glh_allocation *glh_block_namer_find(glh_block_namer *namer, uint32_t number);
