/* Works out the address of an access from the registers as they were after it. */
#pragma once
#include <ucontext.h>

#include "sampler/x86_64/instruction.h"

/* A register's or an address's value, which may be known only in part. */
struct glh_value {
    bool known;
    uint64_t number;
    uint64_t base_pointer; /* the largest pointer among the terms of a sum, known or not; or 0 */
};

struct glh_history {
    const ucontext_t *context;
    const struct glh_instruction *steps; /* as they ran, the latest first */
    unsigned count;
    unsigned stalled;
    bool unfinished; /* the latest has not changed the registers yet */
    /* If not 0, the stalled load's previous iteration. Giving that the value just loaded yields the
     * address of the next iteration. */
    unsigned replayed;
};

/* The address of a memory operand of the stalled step. Of a vector of addresses, the common part.
 */
struct glh_value glh_rewind_address(const struct glh_history *history,
                                    const ZydisDecodedOperand *operand);

/* What a general register held before the stalled step. */
struct glh_value glh_rewind_register(const struct glh_history *history, ZydisRegister reg);

/* The step before `step` that last wrote to `reg`, or history->count. */
unsigned glh_last_writer(const struct glh_history *history, unsigned step, ZydisRegister reg);
