/* Variables whose paths a trace must name. */
#include <stdlib.h>

#include "workload.h"

struct point {
    int x, y;
};

volatile struct point grid[5];
volatile int scalar;
__thread volatile long tally[3];

static NOINLINE void set(volatile int *number)
{
    *number = 1;
}

static NOINLINE void *allocate(size_t bytes)
{
    void *block = calloc(1, bytes);
    USE(block);
    return block;
}

int main(void)
{
    volatile struct point corners[4];
    volatile int count = 0;
    grid[3].y = scalar;
    tally[2] = 1;
    corners[1].y = 2;
    set(&corners[2].x);
    set(&count);
    for (int i = 0; i < 2; i++) {
        struct point *block = allocate(10 * sizeof *block); /* @block */
        set(&block[7].y);
        free(block);
    }
    return 0;
}
