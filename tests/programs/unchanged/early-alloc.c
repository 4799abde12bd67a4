// Allocates before any library constructor has run and resizes those blocks in main.
// Breaks a profiler that is not ready yet, or that mixes up its bootstrap blocks with real ones.
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *blocks[5];

static void churn(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        void *volatile block = malloc(16 + i % 2000);
        for (volatile int j = 0; j < 1000; j++) {
        }
        free(block);
    }
}

static void before_libraries(void)
{
    blocks[0] = calloc(1, 100);
    blocks[1] = malloc(4 << 20);
    blocks[2] = realloc(NULL, 300);
    blocks[3] = aligned_alloc(4096, 4096);
    for (int i = 0; i < 4; i++)
        sprintf(blocks[i], "early %d", i);
    churn(60000);
}
__attribute__((used, section(".preinit_array"))) static void (*preinit)(void) = before_libraries;

__attribute__((constructor(101))) static void before_main(void)
{
    blocks[4] = strdup("constructor");
    churn(60000);
}

int main(void)
{
    for (int i = 0; i < 5; i++) {
        int usable = malloc_usable_size(blocks[i]) > strlen(blocks[i]);
        blocks[i] = realloc(blocks[i], 50000);
        printf("%s: usable %d\n", blocks[i], usable);
        free(blocks[i]);
    }
    return 0;
}
