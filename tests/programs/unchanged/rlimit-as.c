// Caps its address space, allocates until malloc fails, works on at the limit, and recovers.
// Breaks a profiler that aborts when its tables cannot grow, or takes much of the room left.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static void **chain;

static size_t fill(size_t size)
{
    size_t total = 0;
    for (void **block; (block = malloc(size)); total += size) {
        *block = chain;
        chain = block;
    }
    return total;
}

int main(void)
{
    size_t pages = 0;
    FILE *statm = fopen("/proc/self/statm", "r");
    fscanf(statm, "%zu", &pages);
    fclose(statm);
    puts("capping at 64 MiB more");
    rlim_t cap = pages * getpagesize() + (64 << 20);
    setrlimit(RLIMIT_AS, &(struct rlimit){cap, cap});

    for (int round = 0; round < 2; round++) {
        size_t total = fill(1 << 20);
        total += fill(1000);
        total += fill(16);
        int error = errno;
        for (volatile int i = 0; i < 40000000; i++) {
        }
        while (chain) {
            void **next = *chain;
            free(chain);
            chain = next;
        }
        printf("round %d: got at least 56 MiB %d, errno %d\n", round, total >= 56 << 20, error);
    }
    return 0;
}
