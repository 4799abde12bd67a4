/* nodes MODE: two threads, on CPUs 0 and 1, use one table that is larger than the caches.
 *   serial       the main thread touches it first, and each worker then reads its own half
 *   parallel     each worker touches its own half first
 *   shared       the main thread touches it first, and each worker reads all of it
 *   interleaved  the same, with its pages spread over the nodes
 *   swapped      as parallel, but the workers then change places */
#include <linux/mempolicy.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "workload.h"

enum { BYTES = 96 << 20, HALF = BYTES / 2, HUGE_PAGE = 2 << 20, LINE = 64 };

static const char *mode;
static char *table;

static int is(const char *name)
{
    return strcmp(mode, name) == 0;
}

static void move_to(long cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    sched_setaffinity(0, sizeof set, &set);
}

static NOINLINE void fill(volatile char *start, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += LINE)
        start[at] = 1; /* @fill */
}

static NOINLINE void scan(const volatile char *start, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += LINE)
        (void)start[at]; /* @scan */
}

static void *work(void *argument)
{
    long number = (long)argument;
    int reads_all = is("shared") || is("interleaved");
    move_to(number);
    if (is("parallel") || is("swapped"))
        fill(table + number * HALF, HALF);
    if (is("swapped"))
        move_to(1 - number);
    for (int pass = 0; pass < (reads_all ? 2 : 4); pass++)
        scan(reads_all ? table : table + number * HALF, reads_all ? BYTES : HALF);
    return NULL;
}

int main(int argc, char **argv)
{
    mode = argv[argc - 1];
    move_to(0);
    /* So that no page lies in both halves. */
    table = aligned_alloc(HUGE_PAGE, BYTES); /* @table */
    if (is("interleaved") && syscall(SYS_mbind, table, BYTES, MPOL_INTERLEAVE, &(long){3}, 3, 0))
        return 1;
    if (!is("parallel") && !is("swapped"))
        fill(table, BYTES);
    pthread_t threads[2];
    for (long i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, work, (void *)i);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}
