/* One large block, for tests of how binaries are built and loaded. */
#include <stdlib.h>

struct cell {
    long key;
    double weight;
    char note[48];
};

static __attribute__((noinline)) long churn(long count)
{
    struct cell *cells = calloc(count, sizeof *cells);
    long sum = 0;
    for (long i = 0; i < 100 * count; i++)
        sum += cells[i * 7919 % count].key++;
    free(cells);
    return sum;
}

volatile long cell_count = 1000;

__attribute__((noinline)) long work(void)
{
    return churn(cell_count) + 1;
}
