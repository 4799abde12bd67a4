/* Machine code as simple steps that no longer depend on the architecture. */
#pragma once
#include "report/symbols/binary/symbolizer.h"

enum { GLH_STEP_REGISTERS = 49, GLH_STEP_INPUTS = 5, GLH_STEP_OUTPUTS = 3, GLH_STEP_ARGUMENTS = 6 };

/* How the architecture uses its registers, which are numbered from 0. */
struct glh_convention {
    uint8_t stack, flags;
    uint8_t arguments[GLH_STEP_ARGUMENTS];
    uint64_t kept_by_calls; /* a bit for each register */
    int return_address_bytes;
};

extern const struct glh_convention glh_convention;

enum glh_access_step_kind {
    GLH_STEP_NOTHING,
    GLH_STEP_MOVE,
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

enum glh_access_operand_kind {
    GLH_OPERAND_NONE,
    GLH_OPERAND_REGISTER,
    GLH_OPERAND_CONSTANT,
    GLH_OPERAND_MEMORY,  /* what the step's `memory` holds */
    GLH_OPERAND_ADDRESS, /* where it lies */
};

struct glh_access_operand {
    uint8_t kind, number;
};

/* What a branch tells apart in the difference that was last compared. */
enum glh_test {
    GLH_TAKEN_IF_ZERO,
    GLH_TAKEN_UNLESS_ZERO,
    GLH_ZERO_WITH_POSITIVE,
    GLH_ZERO_WITH_NEGATIVE
};

struct glh_access_step {
    uint64_t address; /* of its instruction, which may have several steps */
    int64_t constant; /* for a call, branch or jump, the target; 0 if that is computed */
    struct {
        struct glh_access_operand base, index;
        int64_t displacement;
        uint16_t bytes; /* 0 if the step touches no memory */
        uint8_t scale;
        bool is_repeated;
    } memory;
    struct glh_access_operand inputs[GLH_STEP_INPUTS], outputs[GLH_STEP_OUTPUTS];
    uint16_t operation; /* tells one GLH_STEP_OTHER from another */
    uint8_t kind, test;
    uint8_t length;
};

/* A function's struct glh_access_step, by address. */
GArray *glh_steps_decode(const struct glh_function_code *code);
