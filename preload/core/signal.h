/* The sampling signal, which we share with glibc. */
#pragma once
#include <signal.h>

#include "preload/core/system.h"

/* As the kernel has it: libc's sigaction refuses this signal. */
struct glh_action {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

enum { GLH_HAS_RESTORER = 0x04000000 };

void glh_signal_set_handler(void (*handler)(int, siginfo_t *, void *));

/* Installs our handler unless it is there. glibc installs its own when the first thread is made. */
void glh_signal_keep(void);

/* Does so once, if a thread has been made; libc makes some without calling pthread_create. */
void glh_signal_keep_if_threaded(void);

/* For a signal that is not ours: does what would have happened without us. */
void glh_signal_pass_on(int number, siginfo_t *info, void *context);
