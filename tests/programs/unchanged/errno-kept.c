// Checks that errno survives start-up, computation and successful allocator calls.
// Breaks a profiler whose hooks or signal handler make a failing system call without saving it.
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define ERRNO (*(volatile int *)&errno)
#define CLOBBERS(step) (ERRNO = EDOM, (step), ERRNO != EDOM)

static void compute(void)
{
    for (volatile int i = 0; i < 10000; i++) {
    }
}

static void *check(void *name)
{
    int computing = 0, allocating = 0, mapping = 0;
    void *volatile block;
    for (int i = 0; i < 5000; i++) {
        computing += CLOBBERS(compute());
        allocating += CLOBBERS(block = malloc(1 + i));
        allocating += CLOBBERS(block = realloc(block, 1 + 2 * i));
        allocating += CLOBBERS(free(block));
        allocating += CLOBBERS(block = calloc(1 + i, 2));
        allocating += CLOBBERS(free(block));
        mapping += CLOBBERS(block = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        mapping += CLOBBERS(munmap(block, 1));
    }
    printf("%s: changed by computing %d, allocating %d, mapping %d\n", (char *)name, computing,
           allocating, mapping);
    return NULL;
}

int main(void)
{
    pthread_t thread;
    printf("errno at the start: %d\n", ERRNO);
    check("main");
    pthread_create(&thread, NULL, check, "thread");
    pthread_join(thread, NULL);
    return 0;
}
