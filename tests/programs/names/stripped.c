/* Blocks that come through a wrapper of two layers, and one that a shared function keeps. */
#include <stdlib.h>

#include "workload.h"

static volatile size_t unit = 1000;
char *kept;

NOINLINE void *checked(size_t bytes)
{
    void *block = malloc(bytes);
    if (!block)
        abort();
    return block;
}

NOINLINE void *counted(size_t bytes)
{
    static volatile long calls;
    void *block = checked(bytes);
    calls++;
    return block;
}

NOINLINE void keep(void)
{
    kept = malloc(7 * unit);
}

int main(void)
{
    char *small = counted(unit), *large = counted(3 * unit);
    keep();
    keep();
    USE(small);
    USE(large);
}
