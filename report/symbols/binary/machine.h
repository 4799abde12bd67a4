/* Machine instructions, reduced to how they move pointers and control. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Registers have their DWARF numbers; the second word of a vector register has one of our own.
 * The last three stand beside them as the base of an address. */
enum {
    GLH_RESULT_REGISTER = 0,
    GLH_FRAME_POINTER = 6,
    GLH_STACK_POINTER = 7,
    GLH_REGISTER_COUNT = 64,
    GLH_NO_REGISTER,
    GLH_CFA,
    GLH_ABSOLUTE,
};

enum { GLH_ARGUMENT_REGISTERS = 6, GLH_LONGEST_INSTRUCTION = 15 };
extern const uint8_t glh_argument_registers[GLH_ARGUMENT_REGISTERS];

struct glh_slot {
    uint8_t base;
    int64_t offset;
};

/* A sum of a register, a constant and perhaps an index; or the word at that address. */
struct glh_operand {
    struct glh_slot slot;
    bool is_memory;
    bool is_indexed;    /* or rounded: the sum has an unknown part */
    uint8_t other_base; /* an unscaled index, which may be the pointer; or GLH_NO_REGISTER */
};

struct glh_move {
    struct glh_operand to, from;
    bool is_conditional;
};

enum glh_control { GLH_GOES_ON, GLH_CALLS, GLH_BRANCHES, GLH_JUMPS, GLH_RETURNS, GLH_STOPS };

struct glh_step {
    uint64_t address;
    uint64_t target; /* of a call, branch or jump; 0 if it is computed */
    uint8_t bytes, control;
    bool is_through_slot; /* `target` is where the target is stored */
};

struct glh_effect {
    struct glh_move moves[2]; /* they happen at once */
    size_t move_count;
    uint64_t written_registers; /* with those that a call may change */
    struct glh_operand memory;  /* the operand in memory, if its is_memory is set */
    uint64_t written_bytes;     /* of that operand */
};

/* `available` bytes can be read at `code`. */
bool glh_decode_step(const uint8_t *code, size_t available, uint64_t address,
                     struct glh_step *step);
void glh_decode_effect(const uint8_t *code, const struct glh_step *step, struct glh_effect *effect);

static inline struct glh_operand glh_in_register(uint8_t reg)
{
    return (struct glh_operand){.slot = {reg, 0}, .other_base = GLH_NO_REGISTER};
}
