// Runs 4000 short threads, eight at a time, and checks that nothing piles up meanwhile.
// Breaks a profiler that leaks a descriptor, timer or mapping per thread, or signals a dead one.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

static void *work(void *arg)
{
    churn(30);
    return strdup(arg);
}

static int count_lines(const char *path)
{
    int lines = 0;
    FILE *file = fopen(path, "r");
    if (!file)
        return -1;
    for (int c; (c = getc(file)) != EOF;)
        lines += c == '\n';
    fclose(file);
    return lines;
}

int main(void)
{
    int done = 0, mappings = count_lines("/proc/self/maps");
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){1024, 1024});
    for (int batch = 0; batch < 500; batch++) {
        pthread_t threads[8];
        for (int i = 0; i < 8; i++)
            if (pthread_create(&threads[i], NULL, work, "result") != 0)
                return puts("cannot start a thread"), 1;
        for (int i = 0; i < 8; i++) {
            void *result;
            pthread_join(threads[i], &result);
            done += strcmp(result, "result") == 0;
            free(result);
        }
    }
    churn(100000); // On a busy machine the short threads can all run between two ticks.
    int after = count_lines("/proc/self/maps");
    printf("%d done, can still open files %d\n", done, after > 0);
    printf("mappings piled up %d\n", after - mappings > 1000);
    printf("timers piled up %d\n", count_lines("/proc/self/timers") > 400);
    return 0;
}
