/* Steps through a call stack, reading only memory that is known to be there. */
#pragma once
#include "preload/unwind/rules.h"

/* Pages of a stack that were found readable. A wrong unwind table would otherwise crash us. */
struct glh_window {
    uintptr_t low, high;
};

/* Grows the window to an address nearby, or moves it to one on another stack. */
bool glh_window_admit(struct glh_window *window, uintptr_t address);

struct glh_walk {
    struct glh_registers registers;
    struct glh_window *window;
    /* What the last step read, for paths.c; 0 for what it did not. */
    uintptr_t pc_slot, cfa_slot, bp_slot;
    uintptr_t saved_bp_slot; /* where registers.bp came from */
};

/* Moves to the caller's frame; false if there is none, or it cannot be read. */
bool glh_walk_step(struct glh_walk *walk, const struct glh_rule *rule);
