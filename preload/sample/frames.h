/* Steps through the call stack that a thread had when it was sampled. */
#pragma once
#include "preload/core/thread_state.h"
#include "preload/unwind/walk.h"

/* Whose samples are being read, and what that thread was doing. */
struct glh_sampled_thread {
    struct glh_thread_state *thread;
    bool in_hook;
    uint32_t hook_context;
    struct glh_registers now; /* where it is, if it is the calling thread; or all 0 */
};

struct glh_walk glh_sample_walk(const struct glh_raw_sample *raw);

/* As glh_walk_step. Where a copy of the stack ends, it goes on in the stack itself, if the frame
 * that it has reached is still there. */
bool glh_sample_walk_step(struct glh_walk *walk, const struct glh_rule *rule,
                          const struct glh_sampled_thread *sampled);
