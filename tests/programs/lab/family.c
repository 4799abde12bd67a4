/* Many threads at once, many short ones, a forked child and a new image, each on its own table. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"

enum { BYTES = 1 << 20, LINE = 64, THREADS = 80, LOADS = 8000 };

static pthread_barrier_t all_started;

static NOINLINE void *scan(void *table)
{
    for (size_t i = 0; i < LOADS; i++)
        (void)((volatile char *)table)[i * 2 * LINE % BYTES];
    return NULL;
}

static void *scan_together(void *table)
{
    pthread_barrier_wait(&all_started);
    return scan(table);
}

static void *filled(char *table)
{
    for (size_t at = 0; at < BYTES; at += 4096)
        ((volatile char *)table)[at] = 1;
    return table;
}

static int scan_often(void *table)
{
    for (int i = 0; i < THREADS; i++)
        scan(table);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return scan_often(filled(malloc(BYTES))); /* @image */
    pthread_t threads[THREADS];
    void *table = filled(malloc(BYTES)); /* @crowd */
    pthread_barrier_init(&all_started, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, scan_together, table);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    table = filled(malloc(BYTES)); /* @brief */
    for (int i = 0; i < THREADS; i++) {
        pthread_create(&threads[0], NULL, scan, table);
        pthread_join(threads[0], NULL);
    }

    if (fork() == 0)
        return scan_often(filled(malloc(BYTES))); /* @child */
    if (fork() == 0)
        execl(argv[0], argv[0], "again", NULL);
    int status, failed = 0;
    while (wait(&status) > 0)
        failed |= status;
    return failed != 0;
}
