/* A service with a steady table, a spike of 32 MiB in mid-run, churn, and a log that only grows. */
#include <stdlib.h>

#include "workload.h"

enum { STEPS = 100, ROWS = 1000, MIB = 1 << 20 };

static void *kept[ROWS + STEPS];

static NOINLINE void serve(int step)
{
    char *log_entry = malloc(50000);
    kept[ROWS + step] = log_entry;
    SPEND (0.008) {
        char *scratch = malloc(64);
        USE(scratch);
        free(scratch);
    }
}

int main(void)
{
    for (int i = 0; i < ROWS; i++) {
        char *table_row = malloc(8000);
        USE(table_row);
        kept[i] = table_row;
    }
    for (int step = 0; step < 40; step++)
        serve(step);
    char *spike = malloc(32 * MIB);
    USE(spike);
    for (int step = 40; step < 60; step++)
        serve(step);
    free(spike);
    for (int step = 60; step < STEPS; step++)
        serve(step);
    USE(kept);
    return 0;
}
