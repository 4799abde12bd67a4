/* One thread always gets the lowest descriptor, while another starts threads. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "workload.h"

static atomic_bool finished;

static void *do_nothing(void *unused)
{
    return unused;
}

static void *start_threads(void *unused)
{
    for (int i = 0; i < 300; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, do_nothing, NULL) == 0)
            pthread_join(thread, NULL);
    }
    finished = 1;
    return unused;
}

int main(void)
{
    SPEND (0.1)
        for (int i = 0; i < 1000000; i++)
            USE(i);
    int lowest = dup(1);
    close(lowest);
    pthread_t starter;
    pthread_create(&starter, NULL, start_threads, NULL);
    long skipped = 0;
    while (!finished) {
        int copy = dup(1);
        skipped += copy != lowest;
        close(copy);
    }
    pthread_join(starter, NULL);
    printf("%ld skipped\n", skipped);
}
