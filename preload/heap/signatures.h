/* Finds a context by a hash of its stack and origin, without a look at each frame's node. */
#pragma once
#include "preload/heap/contexts.h"

GLH_INLINE uint64_t glh_signature_with(uint64_t signature, uintptr_t word)
{
    return glh_mix((signature << 29 | signature >> 35) ^ word);
}

/* NULL if it was never kept, or has been displaced. */
struct glh_context *glh_signature_find(uint64_t signature);

void glh_signature_keep(uint64_t signature, struct glh_context *context);
