/* Helpers for programs that know their own memory profile. README.md explains the protocol. */
#pragma once
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define KERNEL __attribute__((noinline))
#define KEEP(value) __asm__ volatile("" : : "g"(value) : "memory")
#define MIB ((size_t)1 << 20)

static inline uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
    return *state >> 24;
}

static inline double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

struct deadline {
    double cpu, next_look;
};

/* Reads the CPU clock only when the time can be up: on a shared core, each read can cost a sample.
 */
static inline int before(struct deadline *end)
{
    double now = seconds_on(CLOCK_MONOTONIC_COARSE);
    if (now < end->next_look)
        return 1;
    double left = end->cpu - seconds_on(CLOCK_THREAD_CPUTIME_ID);
    end->next_look = now + left;
    return left > 0;
}

/* Repeats a statement for the given CPU time. */
#define FOR_SECONDS(seconds)                                                                       \
    for (struct deadline end_ = {seconds_on(CLOCK_THREAD_CPUTIME_ID) + (seconds), 0};              \
         before(&end_);)

static inline void expect(const char *object, const char *key, double low, double high)
{
    printf("expect %s %s %.17g %.17g\n", object, key, low, high);
}

static inline void expect_exactly(const char *object, const char *key, double value)
{
    expect(object, key, value, value);
}

/* The object's part of the cost of all the objects given a share, within 8 points. */
static inline void expect_share(const char *object, double share)
{
    expect(object, "share", share - 0.08, share + 0.08);
}

static inline void expect_text(const char *object, const char *key, const char *text)
{
    printf("expect %s %s %s\n", object, key, text);
}
