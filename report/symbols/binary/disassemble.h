/* Machine instructions as text, and by their operands. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { GLH_INSTRUCTION_TEXT_BYTES = 128 };

/* Returns the length of the instruction at `code`, or 0 if there is none in `available` bytes. */
size_t glh_disassemble(const uint8_t *code, size_t available, uint64_t address,
                       char text[GLH_INSTRUCTION_TEXT_BYTES]);

struct glh_operands {
    uint64_t read_registers, written_registers; /* a bit each, but for the flags and the frame's */
    bool is_call, is_conditional;
    int64_t jump;      /* of a direct call or jump, from its end; else 0 */
    bool reads_memory; /* or takes the address of something in the frame */
    bool is_in_frame;  /* it accesses memory at the stack or frame pointer plus a constant */
    unsigned base;     /* that register's DWARF number */
    int64_t displacement;
};

/* Returns the length in the same way. */
size_t glh_decode_operands(const uint8_t *code, size_t available, struct glh_operands *operands);
