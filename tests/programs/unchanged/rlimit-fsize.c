// Limits files to 256 bytes, which is enough for its own output, and then allocates a lot.
// A profiler that writes or grows its file past the limit gets the program killed by SIGXFSZ.
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

static void churn(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        void *volatile block = malloc(16 + i % 2000);
        for (volatile int j = 0; j < 1000; j++) {
        }
        free(block);
    }
}

__attribute__((noinline)) static void nested(int depth)
{
    churn(1000);
    if (depth > 0)
        nested(depth - 1);
    __asm__ volatile(""); // Not a tail call.
}

int main(void)
{
    printf("setrlimit: %d\n", setrlimit(RLIMIT_FSIZE, &(struct rlimit){256, 256}));
    fflush(stdout);
    nested(100);
    puts("finished");
    return 0;
}
