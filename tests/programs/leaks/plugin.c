/* A library with thread-local data, and a block that seems lost until its destructor frees it. */
#include <stdint.h>
#include <stdlib.h>

void keep(void *block);

static __thread void *volatile slots[100];
static volatile uintptr_t disguised;

void keep(void *block)
{
    slots[50] = block;
}

__attribute__((constructor)) static void begin(void)
{
    disguised = ~(uintptr_t)malloc(777);
}

__attribute__((destructor)) static void end(void)
{
    free((void *)~disguised);
}
