/* soak THREADS: that many threads come and go, beside a few that stay. Prints the resident memory
 * in KiB after a tenth of them, and at the end. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "workload.h"

static void *visit(void *unused)
{
    for (size_t bytes = 8; bytes < 100000; bytes *= 3) {
        void *block = malloc(bytes); /* @passing */
        USE(block);
        free(block);
    }
    return unused;
}

static void *stay(void *unused)
{
    pause();
    return unused;
}

static void print_memory(void)
{
    char line[128] = "", *after_size;
    FILE *file = fopen("/proc/self/statm", "r");
    if (fgets(line, sizeof line, file) && strtol(line, &after_size, 10))
        printf("%ld\n", strtol(after_size, NULL, 10) * 4);
    fclose(file);
}

int main(int count, char **words)
{
    long total = count > 1 ? strtol(words[1], NULL, 10) / 4 : 0;
    pthread_t threads[4];
    for (int i = 0; i < 20; i++)
        pthread_create(threads, NULL, stay, NULL);
    for (long round = 0; round < total; round++) {
        for (int i = 0; i < 4; i++)
            pthread_create(&threads[i], NULL, visit, NULL);
        for (int i = 0; i < 4; i++)
            pthread_join(threads[i], NULL);
        if (round == total / 10)
            print_memory();
    }
    print_memory();
    return 0;
}
