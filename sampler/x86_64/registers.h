/* The registers that the kernel saved when it delivered a signal. */
#pragma once
#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* `reg` is a 64-bit general register, or else none, which gives 0. */
uint64_t glh_saved_register(const ucontext_t *context, ZydisRegister reg);

/* One element of a vector register, of 4 or 8 bytes, with its sign. */
bool glh_saved_element(const ucontext_t *context, ZydisRegister vector, unsigned element,
                       unsigned bytes, int64_t *value);
