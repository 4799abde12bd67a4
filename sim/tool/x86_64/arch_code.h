/* The one instruction that the tool has to recognise by its bytes. */
#pragma once
#include "sim/tool/host/core.h"

/* `ud2`, which is meant to fault. */
static inline bool glh_is_trap(uint64_t address)
{
    return VG_(am_is_valid_for_client)(address, 2, VKI_PROT_READ) &&
           VG_(memcmp)((const void *)address, "\x0f\x0b", 2) == 0;
}
