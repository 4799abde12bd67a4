/* How much could be read of each binary. Packed names record this, so that they can give way to
 * a binary or debug file that turns up later. */
#pragma once
#include "report/symbols/binary/modules.h"

/* Stored in packed names. A binary that was never needed has none of the flags. */
enum {
    GLH_WAS_SOUGHT = 1,
    GLH_HAS_CODE = 2,
    GLH_HAS_DEBUG_DATA = 4,
    GLH_WAS_REBUILT = 8,
    GLH_MISSING_PART = 16, /* times the number of missing .dwo and dwz files */
};

/* Of the packed names if they stand for the binary, and else of the files here. */
uint64_t glh_symbols_detail(glh_symbols *symbols, glh_binary *binary);

/* Lets packed names of that detail stand for the binary, unless the files here have more. */
void glh_symbols_offer_packed(glh_symbols *symbols, glh_binary *binary, uint64_t detail);
