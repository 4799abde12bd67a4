/* Machine code as simple steps that do not depend on the processor. */
#pragma once
#include "report/symbols/binary/symbolizer.h"

/* Registers are numbered from 0, as in DWARF where it has a number for them. The last three stand
 * beside them as the base of a variable's address. */
enum { GLH_REGISTERS = 66, GLH_NO_REGISTER, GLH_CFA, GLH_ABSOLUTE };

enum { GLH_STEP_INPUTS = 5, GLH_STEP_OUTPUTS = 3, GLH_STEP_ARGUMENTS = 6, GLH_STEP_RESULTS = 2 };

struct glh_slot {
    uint8_t base;
    int64_t offset;
};

enum glh_step_kind {
    GLH_STEP_NOTHING,
    GLH_STEP_MOVE,
    GLH_STEP_MOVE_PAIR, /* two words at once, each input to its output */
    GLH_STEP_ADD,
    GLH_STEP_SUBTRACT,
    GLH_STEP_MULTIPLY,
    GLH_STEP_OTHER, /* its outputs are some function of its inputs */
    GLH_STEP_PREFETCH,
    /* The rest change the flow of control. */
    GLH_STEP_CALL,
    GLH_STEP_BRANCH,
    GLH_STEP_JUMP,
    GLH_STEP_RETURN,
    GLH_STEP_STOP,
};

/* The operations of a GLH_STEP_OTHER that analyses know. A processor numbers the rest. */
enum {
    GLH_OPERATION_SELECT = 1, /* gives its first or its second input */
    GLH_OPERATION_ALIGN,      /* rounds its first input down */
    GLH_OPERATION_HALVE,      /* shifts its first input right by one */
    GLH_FIRST_OWN_OPERATION
};

enum glh_operand_kind {
    GLH_OPERAND_NONE,
    GLH_OPERAND_REGISTER,
    GLH_OPERAND_CONSTANT,
    GLH_OPERAND_MEMORY,  /* what the step's `memory` holds, from the word with this number */
    GLH_OPERAND_ADDRESS, /* where it lies */
};

struct glh_operand {
    uint8_t kind, number;
};

/* What a branch tells apart in the difference that was last compared. */
enum glh_test {
    GLH_TAKEN_IF_ZERO,
    GLH_TAKEN_UNLESS_ZERO,
    GLH_ZERO_WITH_POSITIVE,
    GLH_ZERO_WITH_NEGATIVE
};

struct glh_step {
    uint64_t address; /* of its instruction, which may have several steps */
    int64_t constant; /* for a call, branch or jump, the target; 0 if that is computed */
    struct {
        struct glh_operand base, index;
        int64_t displacement;
        uint16_t bytes; /* 0 if the step accesses no memory */
        uint8_t scale;
        bool is_repeated;
    } memory;
    struct glh_operand inputs[GLH_STEP_INPUTS], outputs[GLH_STEP_OUTPUTS];
    uint16_t operation; /* tells one GLH_STEP_OTHER from another */
    uint8_t kind, test;
    uint8_t length;
};

/* A processor and its calling convention. */
struct glh_machine {
    uint16_t elf_machine;
    uint8_t stack, frame, flags;
    uint8_t arguments[GLH_STEP_ARGUMENTS], results[GLH_STEP_RESULTS];
    uint64_t kept_by_calls;               /* a bit for each register */
    uint64_t general;                     /* likewise: those that hold integers and pointers */
    int return_address_bytes, stub_bytes; /* a stub is an entry of the linkage table */
    /* The register that holds the second word of a vector register; 0 for none. */
    uint8_t (*second_word)(uint8_t reg);
    /* Appends the struct glh_step of some code, by address. */
    void (*decode)(const struct glh_function_code *code, GArray *steps);
};

/* Defined in the processor's folder. */
extern const struct glh_machine glh_host_machine;

/* By the binary's ELF machine. NULL if its code is gone, or is for a processor that this build
 * cannot read. */
const struct glh_machine *glh_binary_machine(glh_binary *binary);

/* Where a call or jump finds its target, if that is at a fixed address; else 0. */
static inline uint64_t glh_step_slot(const struct glh_step *step)
{
    return step->memory.bytes && !step->memory.base.kind && !step->memory.index.kind
               ? step->memory.displacement
               : 0;
}
