/* Machine instructions as text. */
#pragma once
#include <stddef.h>
#include <stdint.h>

enum { GLH_INSTRUCTION_TEXT_BYTES = 128 };

/* Returns the length of the instruction at `code`, or 0 if there is none in `available` bytes. */
size_t glh_disassemble(const uint8_t *code, size_t available, uint64_t address,
                       char text[GLH_INSTRUCTION_TEXT_BYTES]);
