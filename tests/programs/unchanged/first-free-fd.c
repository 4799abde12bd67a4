// Prints the numbers that open returns at the start, after work and in a new thread.
// Breaks a profiler that holds a low descriptor: an output file, perf event or unwinder pipe.
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void churn(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        void *volatile block = malloc(16 + i % 2000);
        for (volatile int j = 0; j < 1000; j++) {
        }
        free(block);
    }
}

static void *report(void *when)
{
    int fds[4];
    for (int i = 0; i < 4; i++)
        fds[i] = open("/dev/null", O_RDONLY);
    printf("%s: %d %d %d %d\n", (char *)when, fds[0], fds[1], fds[2], fds[3]);
    for (int i = 0; i < 4; i++)
        close(fds[i]);
    churn(30000);
    return NULL;
}

int main(void)
{
    pthread_t thread;
    report("at the start");
    report("after work");
    pthread_create(&thread, NULL, report, "in a thread");
    pthread_join(thread, NULL);
    report("after the thread");
    return 0;
}
