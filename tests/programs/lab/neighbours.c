/* Two threads, on CPUs 0 and 1, count in one cache line, and then in two. */
#include <pthread.h>
#include <sched.h>

#include "workload.h"

enum { STEPS = 800000 };

static _Alignas(64) struct {
    long sent, received;
} counters;
static _Alignas(64) long apart[16];
static pthread_barrier_t next_round;

/* The emulated CPUs take turns, and a pause ends a turn. */
static NOINLINE void count(volatile long *counter)
{
    pthread_barrier_wait(&next_round);
    for (int i = 0; i < STEPS; i++) {
        *counter = *counter + 1;
        __builtin_ia32_pause();
    }
}

static void *work(void *second)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(second != NULL, &set);
    sched_setaffinity(0, sizeof set, &set);
    count(second ? &counters.received : &counters.sent);
    count(second ? apart + 8 : apart);
    return NULL;
}

int main(void)
{
    pthread_t thread;
    pthread_barrier_init(&next_round, NULL, 2);
    pthread_create(&thread, NULL, work, &thread);
    work(NULL);
    return pthread_join(thread, NULL);
}
