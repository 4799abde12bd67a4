/* Each of two threads keeps its totals in its own element of one array. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORKERS = 2, REQUESTS = 25000000 };

struct worker {
    atomic_long requests, bytes;
};

static void *serve(void *argument)
{
    struct worker *own = argument;
    for (long i = 0; i < REQUESTS; i++) {
        atomic_fetch_add(&own->requests, 1);
        atomic_fetch_add(&own->bytes, i % 1000);
    }
    return NULL;
}

int main(void)
{
    struct worker *workers = aligned_alloc(64, 64);
    pthread_t threads[WORKERS];
    for (int i = 0; i < WORKERS; i++) {
        workers[i] = (struct worker){0};
        pthread_create(&threads[i], NULL, serve, &workers[i]);
    }
    for (int i = 0; i < WORKERS; i++) {
        pthread_join(threads[i], NULL);
        printf("%ld requests, %ld bytes\n", workers[i].requests, workers[i].bytes);
    }
    free(workers);
}
