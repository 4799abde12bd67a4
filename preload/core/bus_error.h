/* A store to the mapped recording raises SIGBUS if the file was truncated, or if its file system is
 * full or gone. So our handler stands in front of the program's, and SIGBUS stays open in a thread
 * that blocks every signal or nearly, where it would kill at once. The program sees neither. */
#pragma once
#include "preload/core/base.h"
#include "preload/core/signal.h"

/* `absorb` gets the address of each fault, and says whether it was ours. */
void glh_bus_start(bool (*absorb)(uintptr_t address));
void glh_bus_stop(void);

/* These bracket a call in which the program reads or sets the action of SIGBUS. */
bool glh_bus_step_back(void);
void glh_bus_step_in(void);

/* True if the handler needs an alternate stack to itself. */
bool glh_bus_uses_alternate_stack(void);

/* The mask for the kernel, from the program's. */
uint64_t glh_bus_open_mask(uint64_t mask);

/* Calls sigprocmask or pthread_sigmask for the program. */
int glh_bus_change_mask(__typeof__(sigprocmask) *next, int how, const sigset_t *set,
                        sigset_t *before);

/* These bracket the making of a thread, so that it starts with the program's own mask. */
bool glh_bus_close_mask(void);
void glh_bus_reopen_mask(void);

/* In a new thread, while it still has that mask. */
void glh_bus_begin_thread(void);

/* These bracket an exec or a spawn. The new image inherits the mask, and an ignored signal. */
struct glh_bus_leave {
    bool is_closed, is_ignored;
};
struct glh_bus_leave glh_bus_before_exec(void);
void glh_bus_after_exec(struct glh_bus_leave leave);
