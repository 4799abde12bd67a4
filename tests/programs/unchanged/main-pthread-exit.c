// Leaves main with pthread_exit; the process must end when its last worker does.
// A profiler's background thread keeps it alive for ever, and /proc/self stops being useful.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_t threads[4];

static void churn(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        void *volatile block = malloc(16 + i % 2000);
        for (volatile int j = 0; j < 1000; j++) {
        }
        free(block);
    }
}

static void *work(void *arg)
{
    long id = (long)arg;
    pthread_join(threads[id - 1], NULL);
    churn(30000);
    printf("worker %ld finished\n", id);
    return NULL;
}

static void goodbye(void)
{
    puts("exit handler ran");
}

int main(void)
{
    atexit(goodbye);
    threads[0] = pthread_self();
    for (long id = 1; id < 4; id++)
        pthread_create(&threads[id], NULL, work, (void *)id);
    churn(20000);
    pthread_exit(NULL);
}
