// Prints the distances between successive blocks, their usable sizes and which blocks get reused.
// Changes if the profiler adds headers or puts its own data in the program's heap.
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 2000 };
static intptr_t address[COUNT];
static size_t usable[COUNT];

static void allocate(int i)
{
    void *block = i % 3 ? malloc(8 + i * 37 % 900) : calloc(1, 8 + i * 53 % 2500);
    address[i] = (intptr_t)block;
    usable[i] = malloc_usable_size(block);
    for (volatile int j = 0; j < 100000; j++) {
    }
}

int main(void)
{
    for (int i = 0; i < COUNT / 2; i++)
        allocate(i);
    for (int i = 0; i < COUNT / 2; i += 4)
        free((void *)address[i]);
    for (int i = COUNT / 2; i < COUNT; i++)
        allocate(i);
    for (int i = 1; i < COUNT; i++)
        printf("block %d: %+ld, usable %zu\n", i, (long)(address[i] - address[i - 1]), usable[i]);
    return 0;
}
