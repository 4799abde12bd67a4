/* The few instructions that the tool has to recognise by their bytes. */
#pragma once
#include "sim/tool/core.h"

static inline bool glh_code_starts(uint64_t address, const char *bytes)
{
    size_t length = VG_(strlen)(bytes);
    return VG_(am_is_valid_for_client)(address, length, VKI_PROT_READ) &&
           VG_(memcmp)((const void *)address, bytes, length) == 0;
}

/* Part of a PLT entry in a section that Valgrind does not know: a jump through the GOT, with or
 * without a `bnd`, or the `endbr64` before one. */
static inline bool glh_is_jump_stub(uint64_t address, uint32_t bytes)
{
    if (glh_code_starts(address, "\xf3\x0f\x1e\xfa"))
        address += bytes;
    return glh_code_starts(address, "\xff\x25") || glh_code_starts(address, "\xf2\xff\x25");
}

/* `ud2`, which is meant to fault. */
static inline bool glh_is_trap(uint64_t address)
{
    return glh_code_starts(address, "\x0f\x0b");
}
