/* A thread as the kernel saved it in a perf record, which is read after the thread has moved on. */
#pragma once
#include "format/perf_record.h"
#include "sampler/sample.h"

struct glh_saved_state {
    ucontext_t registers; /* `uc_link` points here, as in no signal's context */
    struct glh_stack_copy stack;
    uintptr_t thread_pointer;
    const ucontext_t *now; /* where a signal has just interrupted the same thread; or NULL */
};

/* NULL for the context of a signal. */
static inline const struct glh_saved_state *glh_saved_state_of(const ucontext_t *registers)
{
    return registers->uc_link == registers ? (const struct glh_saved_state *)registers : NULL;
}

/* Each processor's folder defines the rest. */

/* For perf_event_attr.sample_regs_user. */
extern const uint64_t glh_saved_register_mask;

/* Sets the registers from a record's, and where the stack starts. `pc` replaces theirs unless 0. */
void glh_restore_registers(struct glh_saved_state *state, struct glh_perf_fields values,
                           uint64_t pc);
