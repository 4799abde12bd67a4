// Runs threads on the smallest stack allowed and uses all of it but about 6 KiB.
// Overflows if the profiler adds large static TLS, or unwinds on the thread's own stack.
#define _GNU_SOURCE
#include <alloca.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    size_t size = PTHREAD_STACK_MIN - 10 * 1024;
    char *volatile buffer = memset(alloca(size), 1, size);
    churn(20000);
    return buffer[0] == 1 && buffer[size - 1] == 1 ? arg : NULL;
}

int main(void)
{
    pthread_attr_t attributes;
    churn(1); // Lazy binding needs stack too.
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
    for (int i = 0; i < 5; i++) {
        pthread_t thread;
        void *result = NULL;
        int error = pthread_create(&thread, &attributes, work, "intact");
        if (error == 0)
            pthread_join(thread, &result);
        printf("thread %d: error %d, %s\n", i, error, result ? (char *)result : "damaged");
    }
    return 0;
}
