/* glheap record --source=timer
 * Two blocks on one line are two objects, a thread routine is no wrapper, and a realloc is an
 * allocation. */
#include "case.h"
#include <pthread.h>

static KERNEL void use(void *block)
{
    KEEP(block);
}

static void *worker(void *argument)
{
    long *result = calloc(100, sizeof *result); /* @result */
    result[0] = argument != NULL;
    return result;
}

int main(void)
{
    double *left = malloc(1000 * sizeof *left), *right = malloc(3000 * sizeof *right);
    use(left);
    use(right);

    pthread_t thread;
    void *answer;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_join(thread, &answer);
    free(answer);

    char *text = NULL;
    for (size_t bytes = 100; bytes <= 1000; bytes += 100) {
        text = realloc(text, bytes); /* @text */
        use(text);
    }

    expect_exactly("left", "bytes", 8000);
    expect_exactly("right", "bytes", 24000);
    expect_exactly("@result", "bytes", 800);
    expect_exactly("@result", "live_bytes", 0);
    expect_exactly("@text", "allocations", 10);
    expect_exactly("@text", "bytes", 5500);
    expect_exactly("@text", "live_bytes", 1000);
    return 0;
}
