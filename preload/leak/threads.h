/* Holds the other threads still, in the handler of our signal, while memory is scanned. */
#pragma once
#include <signal.h>

#include "arch_leak.h"

/* The members after `is_held` are valid once that is set. */
struct glh_scanned_thread {
    struct glh_link link;
    int tid;
    bool is_gone, is_held;
    uintptr_t thread_pointer;
    uintptr_t lowest_live; /* on the stack that it is running on */
    struct glh_span registers[3];
};

/* The list has the calling thread too. */
extern GLH_PRIVATE struct glh_link glh_scanned_threads;

/* Returns how many threads did not stop within a bounded time, or -1 if they cannot be listed.
 * Needs the work stack. Whatever it returns, call glh_threads_let_go. */
int glh_threads_hold(const struct glh_exit_context *exit_context);
void glh_threads_let_go(void);

/* In a new child, which may have been forked while its parent was scanning. */
void glh_threads_forget_hold(void);

/* For the signal's handler. False if the signal is no request to hold still. */
bool glh_thread_hold_if_asked(const siginfo_t *info, const ucontext_t *context);
