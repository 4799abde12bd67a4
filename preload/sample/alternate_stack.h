/* Samples arrive on an alternate stack, so that they need no room on the program's. The program
 * sees only its own. */
#pragma once
#include "preload/core/thread_state.h"

/* Installs ours, unless the program has one with room for a sample. Signals must be blocked. */
void glh_alternate_stack_install(struct glh_thread_state *thread);

void glh_alternate_stack_take_back(struct glh_thread_state *thread);

/* Before a switch of context, which may leave a handler's frames on the program's alternate stack.
 */
void glh_alternate_stack_notice_switch(void);

/* sigaction, which also keeps samples off an alternate stack that has no room for them. */
int glh_guarded_sigaction(int number, const struct sigaction *wanted, struct sigaction *before);

/* A program may free its alternate stack and never disable it, since it expects no signal. */
static inline void glh_alternate_stack_notice_free(struct glh_thread_state *thread, uintptr_t start,
                                                   uintptr_t end)
{
    if (GLH_UNLIKELY(thread && thread->yielded_to) &&
        (uintptr_t)thread->yielded_to - start < end - start)
        glh_alternate_stack_take_back(thread);
}
