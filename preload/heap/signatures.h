/* Finds a context by a hash of its stack and origin, without a look at each frame's rule. */
#pragma once
#include "preload/heap/contexts.h"

GLH_INLINE uint64_t glh_signature_with(uint64_t signature, uintptr_t word)
{
    return glh_mix((signature << 29 | signature >> 35) ^ word);
}

/* The id of the context that it probably is, or 0. */
uint32_t glh_signature_guess(uint64_t signature);

/* That context, or NULL if it is not the one. */
struct glh_context *glh_signature_confirm(uint64_t signature, uint32_t guess);

void glh_signature_keep(uint64_t signature, struct glh_context *context);
