/* glheap record --source=timer
 * Two threads write neighbouring counters, then one counter, then counters on lines of their own;
 * they take turns at neighbouring counters, never at the same time; last, they use a plain ++. */
#include "case.h"
#include <pthread.h>

static void *count(void *argument)
{
    long *counter = argument;
    FOR_SECONDS(1.0)
    for (int i = 0; i < 100000; i++)
        __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
    return NULL;
}

static void *count_unlocked(void *argument)
{
    volatile long *counter = argument;
    FOR_SECONDS(1.0)
    for (int i = 0; i < 100000; i++)
        ++*counter;
    return NULL;
}

static void run_pair(void *(*routine)(void *), long *first, long *second)
{
    pthread_t threads[2];
    *first = *second = 0;
    pthread_create(&threads[0], NULL, routine, first);
    pthread_create(&threads[1], NULL, routine, second);
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}

static void run_alone(long *counter)
{
    pthread_t thread;
    *counter = 0;
    pthread_create(&thread, NULL, count, counter);
    pthread_join(thread, NULL);
}

int main(void)
{
    long *packed = aligned_alloc(128, 256); /* @packed */
    long *common = aligned_alloc(128, 256); /* @common */
    long *padded = aligned_alloc(128, 256); /* @padded */
    long *handed = aligned_alloc(128, 256); /* @handed */
    long *simple = aligned_alloc(128, 256); /* @simple */
    run_pair(count, packed, packed + 1);
    run_pair(count, common, common);
    run_pair(count, padded, padded + 16);
    run_alone(handed);
    run_alone(handed + 1);
    run_pair(count_unlocked, simple, simple + 1);

    expect_text("@packed", "sharing", "false");
    expect_text("@common", "sharing", "true");
    expect_text("@padded", "sharing", "none");
    expect_text("@handed", "sharing", "none");
    expect_text("@simple", "sharing", "false");
    return 0;
}
