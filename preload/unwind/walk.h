/* Steps through a call stack, reading only memory that is known to be there. */
#pragma once
#include "preload/core/thread_tables.h"
#include "preload/unwind/rules.h"

/* Grows the window to an address nearby, or moves it to one on another stack. */
bool glh_window_admit(struct glh_stack_window *window, uintptr_t address);

struct glh_walk {
    struct glh_registers registers;
    struct glh_stack_window *window;
    /* What the last step read, for heap/signatures.c; 0 for what it did not. */
    uintptr_t pc_slot, cfa_slot, fp_slot;
    uintptr_t saved_fp_slot; /* where registers.fp came from */
};

/* Moves to the caller's frame; false if there is none, or it cannot be read. */
bool glh_walk_step(struct glh_walk *walk, const struct glh_rule *rule);
