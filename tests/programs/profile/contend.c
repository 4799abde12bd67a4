/* Pairs of threads that share a line falsely, truly, only to read it, and not at all. */
#include <pthread.h>
#include <stdlib.h>

#include "workload.h"

static _Alignas(64) struct {
    long sent, received;
} counters;
static _Alignas(64) long total[8];
static _Alignas(64) long constants[8];
static _Alignas(64) long apart[16];

static void *count(void *argument)
{
    long *counter = argument;
    SPEND (0.4)
        for (int i = 0; i < 50000; i++)
            __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED); /* @count */
    return NULL;
}

static void *follow(void *argument)
{
    const volatile long *table = argument;
    long at = 0;
    SPEND (0.2)
        for (int i = 0; i < 50000; i++)
            at = table[at & 7] + 1;
    return NULL;
}

static void run_pair(void *(*routine)(void *), long *first, long *second)
{
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, routine, first);
    pthread_create(&threads[1], NULL, routine, second);
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}

static void count_in_neighbours(void)
{
    for (int try = 0; try < 1000; try++) {
        long *left = calloc(1, sizeof *left);
        long *right = calloc(1, sizeof *right);
        if ((uintptr_t)left / 64 == (uintptr_t)right / 64) {
            run_pair(count, left, right);
            return;
        }
        USE(malloc(40)); /* shifts the next pair within its line */
    }
}

int main(void)
{
    run_pair(count, &counters.sent, &counters.received);
    run_pair(count, total, total);
    run_pair(follow, constants, constants);
    run_pair(count, apart, apart + 8);
    count_in_neighbours();
    return 0;
}
