/* Fixed work that a cache model misjudges: a stream that is prefetched, and a contended line. */
#include <pthread.h>
#include <stdlib.h>

#include "workload.h"

enum { LENGTH = 1 << 20 };

static _Alignas(64) long counters[2];

static NOINLINE long sum(const long *values)
{
    long total = 0;
    for (size_t i = 0; i < LENGTH; i += 8)
        total += values[i];
    return total;
}

static void *count(void *argument)
{
    for (int i = 0; i < 40000000; i++)
        __atomic_fetch_add((long *)argument, 1, __ATOMIC_RELAXED);
    return NULL;
}

int main(void)
{
    long *stream = malloc(LENGTH * sizeof *stream);
    for (size_t i = 0; i < LENGTH; i++)
        stream[i] = (long)i;
    for (int pass = 0; pass < 200; pass++) {
        USE(stream);
        USE(sum(stream));
    }
    pthread_t thread;
    pthread_create(&thread, NULL, count, &counters[0]);
    count(&counters[1]);
    pthread_join(thread, NULL);
    return 0;
}
