/* For test programs that spend a known CPU time on each of their objects. */
#pragma once
#include <stdint.h>
#include <time.h>

#define NOINLINE __attribute__((noinline))
#define USE(value) __asm__ volatile("" : : "g"(value) : "memory")

static inline double clock_seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

struct budget {
    double cpu_end, wall_check;
};

static inline struct budget budget_of(double seconds)
{
    struct budget budget = {clock_seconds(CLOCK_THREAD_CPUTIME_ID) + seconds, 0};
    return budget;
}

/* Reading the CPU clock on a shared core can lose a tick, so the cheap wall clock goes first. */
static inline int budget_remains(struct budget *budget)
{
    double wall = clock_seconds(CLOCK_MONOTONIC_COARSE);
    if (wall >= budget->wall_check)
        budget->wall_check = wall + budget->cpu_end - clock_seconds(CLOCK_THREAD_CPUTIME_ID);
    return wall < budget->wall_check;
}

/* Repeats the next statement for this much of the thread's CPU time. */
#define SPEND(seconds) for (struct budget budget = budget_of(seconds); budget_remains(&budget);)

static inline uint64_t xorshift(uint64_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 7;
    return *state ^= *state << 17;
}
