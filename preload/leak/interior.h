/* The pointers into the middle of a block that Memcheck, by default, counts as ones to its start.
 */
#pragma once
#include "preload/leak/spans.h"

/* `code` is the executable mappings of files. */
bool glh_stands_for_block(uintptr_t pointer, struct glh_span block, const struct glh_spans *code);
