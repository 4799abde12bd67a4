// Each new thread first asks for its own attributes, a call that allocates under a thread lock.
// Deadlocks a profiler that looks up the stack bounds from inside a thread's first malloc.
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static void churn(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        void *volatile block = malloc(16 + i % 2000);
        for (volatile int j = 0; j < 1000; j++) {
        }
        free(block);
    }
}

static void *describe(void *arg)
{
    pthread_attr_t attributes;
    size_t size, guard;
    sigset_t mask;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_getguardsize(&attributes, &guard);
    pthread_attr_destroy(&attributes);
    churn(15000);
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    printf("stack %zu, guard %zu, SIGUSR1 blocked %d, SIGUSR2 blocked %d\n", size, guard,
           sigismember(&mask, SIGUSR1), sigismember(&mask, SIGUSR2));
    return arg;
}

int main(void)
{
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &mask, NULL);
    for (int i = 1; i <= 5; i++) {
        pthread_attr_t attributes;
        pthread_t thread;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, (size_t)i << 18);
        pthread_create(&thread, &attributes, describe, NULL);
        pthread_join(thread, NULL);
        pthread_attr_destroy(&attributes);
    }
    return 0;
}
