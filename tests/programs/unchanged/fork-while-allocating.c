// Forks repeatedly while three threads allocate; each child allocates and exits.
// Breaks a profiler whose lock, or its unwinder's, is copied into the child while held.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_int stop;

static void churn(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        void *volatile block = malloc(16 + i % 2000);
        for (volatile int j = 0; j < 1000; j++) {
        }
        free(block);
    }
}

static void *allocate(void *arg)
{
    while (!stop) {
        void *volatile block = malloc(3000);
        free(block);
    }
    return arg;
}

int main(void)
{
    pthread_t threads[3];
    int good = 0, status;
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, allocate, NULL);
    for (int i = 0; i < 40; i++) {
        pid_t child = fork();
        if (child == 0) {
            churn(2000);
            exit(7);
        }
        good += waitpid(child, &status, 0) == child && status == 7 << 8;
    }
    stop = 1;
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    printf("%d children exited properly\n", good);
    return 0;
}
