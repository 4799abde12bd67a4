/* Sixteen small numbers that are compared at once. */
#pragma once
#include <stdint.h>

typedef int8_t glh_bytes __attribute__((vector_size(16), may_alias));
typedef int16_t glh_halves __attribute__((vector_size(16), may_alias));

enum { GLH_LANE_COUNT = 16 };

/* Bit N is set if the comparison held in lane N. */
static inline uint32_t glh_true_bytes(glh_bytes comparison)
{
    typedef char operand __attribute__((vector_size(16)));
    return (uint32_t)__builtin_ia32_pmovmskb128((operand)comparison);
}

static inline uint32_t glh_true_halves(glh_halves low, glh_halves high)
{
    return glh_true_bytes((glh_bytes)__builtin_ia32_packsswb128(low, high));
}
