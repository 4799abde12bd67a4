/* Says what a sample's address lies in. */
#pragma once
#include "preload/core/thread_state.h"

struct glh_interruption {
    struct glh_thread_state *thread;
    const siginfo_t *info;
    const ucontext_t *context;
};

void glh_targets_start(void);

/* Sets the target, context, block_bytes and offset. Needs the work stack. */
void glh_find_target(const struct glh_interruption *interruption, struct glh_sample *sample);
