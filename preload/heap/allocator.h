/* The allocator that we forward to. */
#pragma once
#include "preload/unwind/modules.h"

/* Finds out which it is, and hooks the further entry points of one that is not glibc's. */
void glh_allocator_start(void);

/* True for the code of an allocator that is a library of its own. */
bool glh_is_allocator_code(uintptr_t address);
