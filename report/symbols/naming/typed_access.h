/* The type and the variable that an instruction's pointer has in the source. The binary keeps the
 * results. */
#pragma once
#include "report/symbols/naming/allocation.h"

/* With an `argument` of 0, for the instruction's own access; else for that argument of a call,
 * from 1. NULL if nothing is known. A pointer to bytes or to void has a variable, but no type. */
const struct glh_typed_access *glh_typed_access_at(glh_binary *binary, uint64_t instruction,
                                                   int argument);

/* Tells apart the results for one address. */
static inline void *glh_typed_access_key(uint64_t address, int argument)
{
    return GSIZE_TO_POINTER(address | (uint64_t)argument << 56);
}
