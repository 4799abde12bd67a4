/* Announces a seccomp filter, as sandboxes do, and then works in a new thread. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "workload.h"

static void *count(void *counter)
{
    SPEND (0.3)
        for (int i = 0; i < 10000; i++)
            __atomic_fetch_add((long *)counter, 1, __ATOMIC_RELAXED);
    return NULL;
}

int main(void)
{
    long *counter = calloc(1, sizeof *counter); /* @counter */
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    pthread_t thread;
    pthread_create(&thread, NULL, count, counter);
    return pthread_join(thread, NULL);
}
