/* Reads the program's memory without ever faulting. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "arch_cpu.h"
#include "base/page.h"

/* False for null and for the kernel's addresses. */
static inline bool glh_is_user_address(uint64_t address)
{
    return address >= GLH_SMALLEST_PAGE && address >> GLH_WIDEST_ADDRESS_BITS == 0;
}

/* Only good for memory that no other thread may unmap: the running code, or the thread's stack. */
bool glh_is_readable(uint64_t address, uint64_t bytes);

/* Reads such memory. */
bool glh_copy_steady(uint64_t address, unsigned bytes, void *copy);

/* Reads any memory, by a risky call. */
bool glh_copy_anywhere(uint64_t address, unsigned bytes, void *copy);

/* Risky calls are those that seccomp filters often kill for. At first they are not allowed. */
void glh_allow_risky_calls(bool allowed);
bool glh_may_make_risky_calls(void);
