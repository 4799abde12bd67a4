/* Turns raw samples into records, in a signal handler or a hook: no stdio, no heap and no lock.
 * An address is resolved before its block can be freed and the address reused. All of this needs
 * the work stack. */
#pragma once
#include "preload/sample/targets.h"

struct glh_interruption {
    struct glh_thread_state *thread;
    const siginfo_t *info;
    const ucontext_t *context;
};

/* Takes a struct glh_interruption. */
void glh_take_samples(void *interruption);

/* Takes a struct glh_sampled_thread, and records what waits in that thread's rings. */
void glh_take_waiting_samples(void *sampled);
