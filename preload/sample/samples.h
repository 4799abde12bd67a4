/* Turns raw samples into records, in the sampled thread's signal handler: no stdio, no heap and no
 * lock. An address is resolved at once, before its block can be freed and the address reused. */
#pragma once
#include "preload/thread.h"

struct glh_interruption {
    struct glh_thread_state *thread;
    const siginfo_t *info;
    const ucontext_t *context;
};

/* Takes a struct glh_interruption. Needs the work stack. */
void glh_take_samples(void *interruption);
