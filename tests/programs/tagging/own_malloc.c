/* Has a malloc of its own, which takes its memory from mmap while it holds a lock. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "workload.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static volatile int calls;

void *malloc(size_t bytes)
{
    pthread_mutex_lock(&lock);
    calls++;
    void *block = mmap(NULL, bytes + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_mutex_unlock(&lock);
    return block;
}

void *calloc(size_t count, size_t each)
{
    void *(*volatile allocate)(size_t) = malloc;
    return allocate(count * each);
}

void free(void *block)
{
    (void)block;
}

int main(void)
{
    return calls || puts(strdup("its own")) < 0;
}
