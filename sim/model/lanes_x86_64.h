/* Eight 16-bit numbers that are compared at once. */
#pragma once
#include <stdint.h>

typedef int16_t glh_lanes __attribute__((vector_size(16), may_alias));

enum { GLH_LANE_COUNT = 8 };

/* Bit N is set if the comparison held in lane N. */
static inline unsigned glh_lanes_true(glh_lanes comparison)
{
    return (unsigned)__builtin_ia32_pmovmskb128(
        __builtin_ia32_packsswb128(comparison, (glh_lanes){0}));
}
