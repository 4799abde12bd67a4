/* pairs THREADS LIVE BYTES PAIRS: with LIVE small blocks standing, the threads share PAIRS calls
 * each of malloc(BYTES) and free. Prints the CPU nanoseconds of a pair. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_THREADS = 256, AT_ONCE = 4 };

static size_t bytes, pairs_each;
static void *volatile standing;

static void *work(void *unused)
{
    void *volatile blocks[AT_ONCE] = {0};
    for (size_t i = 0; i < pairs_each; i++) {
        free(blocks[i % AT_ONCE]);
        blocks[i % AT_ONCE] = malloc(bytes);
    }
    return unused;
}

static double cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int argc, char **argv)
{
    size_t count = argc == 5 ? strtoul(argv[1], NULL, 10) : 0;
    if (count == 0 || count > MOST_THREADS)
        return 2;
    for (size_t live = strtoul(argv[2], NULL, 10); live > 0; live--)
        standing = malloc(24);
    bytes = strtoul(argv[3], NULL, 10);
    pairs_each = strtoul(argv[4], NULL, 10) / count;

    pthread_t threads[MOST_THREADS];
    double start = cpu_ns();
    for (size_t i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    printf("%f\n", (cpu_ns() - start) / (double)(pairs_each * count));
    return 0;
}
