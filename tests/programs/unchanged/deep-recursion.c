// Recurses 200,000 frames deep, allocating on the way down and working at the bottom.
// Breaks an unwinder with no depth limit: it overruns its buffer or never catches up.
#include <pthread.h>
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

__attribute__((noinline)) static long descend(int depth)
{
    if (depth == 0) {
        churn(100000);
        return 0;
    }
    int *volatile kept = depth % 20 ? NULL : malloc(sizeof *kept);
    if (kept)
        *kept = depth;
    long sum = descend(depth - 1) + (kept ? *kept : 0);
    free(kept);
    return sum;
}

static void *start(void *arg)
{
    printf("sum %ld\n", descend(200000));
    return arg;
}

int main(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 64 << 20);
    return pthread_create(&thread, &attributes, start, NULL) || pthread_join(thread, NULL);
}
