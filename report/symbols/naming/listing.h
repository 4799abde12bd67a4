/* A function's instructions and the jumps between them. */
#pragma once
#include "report/symbols/binary/binary.h"
#include "report/symbols/binary/machine.h"

struct glh_listing {
    glh_binary *binary;
    struct glh_function_code code;
    GArray *steps; /* struct glh_step, by address */
    GArray *jumps; /* by target */
    bool can_return;
};

/* Of the function round an address, or NULL. The binary keeps it. */
const struct glh_listing *glh_listing_at(glh_binary *binary, uint64_t address);

/* The instruction that holds an address, or NULL. */
const struct glh_step *glh_listing_step(const struct glh_listing *listing, uint64_t address);

void glh_listing_effect(const struct glh_listing *listing, const struct glh_step *step,
                        struct glh_effect *effect);

/* Fills `before` with instructions that can run just before `step`, the likeliest first. */
size_t glh_listing_before(const struct glh_listing *listing, const struct glh_step *step,
                          const struct glh_step **before, size_t most);

/* Whether the instruction after `step` can run next. */
bool glh_listing_goes_on(const struct glh_listing *listing, const struct glh_step *step);

/* Whether an instruction jumps to a known place outside the function. */
bool glh_listing_leaves(const struct glh_listing *listing, const struct glh_step *step);

/* The symbol of the function that an instruction calls or jumps to, or "". */
const char *glh_callee_symbol(glh_binary *binary, const struct glh_step *step);
