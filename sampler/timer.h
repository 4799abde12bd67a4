/* A POSIX timer on the calling thread's CPU time. It needs no privilege and no descriptor, and
 * fires only at the kernel's tick. */
#pragma once
#include "sampler/sample.h"

/* Zeroed means stopped. */
struct glh_timer {
    uint64_t interval_ns;
    int id;
};

/* The kernel's ids for the caller's own clocks. */
enum glh_clock {
    GLH_USER_CLOCK = -3, /* without page faults, which would be blamed on the wrong instruction */
    GLH_CPU_CLOCK = -2,
};

/* The clock that ticks most often and whose signal still cannot interrupt a system call. */
enum glh_clock glh_busiest_safe_clock(void);

/* Returns 0, or minus the error number. */
long glh_timer_start(struct glh_timer *timer, enum glh_clock clock, uint32_t rate);
void glh_timer_stop(struct glh_timer *timer);

/* The user time that a signal stands for; 0 if it is not this timer's. A signal that was held up
 * says nothing of where that time went, so the rest is counted in `*missed`, as samples. */
uint64_t glh_timer_elapsed_ns(const struct glh_timer *timer, const siginfo_t *info,
                              uint64_t *missed);

uint32_t glh_tick_rate(void);
