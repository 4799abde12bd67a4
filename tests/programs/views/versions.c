/* Two versions of one program. The second walks `grid` three times as often, doubles `spare`, and
 * has one more block. With an argument, each unit of work is that many seconds instead. */
#include <stdlib.h>
#include <string.h>

#include "workload.h"

#ifndef VERSION
#define VERSION 1
#endif

enum { WORDS = 1 << 20 };

static NOINLINE void walk(const long *words)
{
    static uint64_t seed = 1;
    long sum = 0;
    for (int i = 0; i < 50000; i++)
        sum += words[(xorshift(&seed) + sum) % WORDS];
    USE(sum);
}

static void work(const long *words, int units, double seconds)
{
    for (int unit = 0; unit < units; unit++) {
        walk(words);
        SPEND (seconds)
            walk(words);
    }
}

int main(int argc, char **argv)
{
    double seconds = argc > 1 ? strtod(argv[1], NULL) : 0;
    long *grid = malloc(WORDS * sizeof *grid);
    long *steady = malloc(WORDS * sizeof *steady);
    char *spare = malloc(VERSION * 1000);
    USE(spare);
    USE(malloc(11));
#if VERSION == 2
    USE(malloc(22));
#endif
    USE(malloc(33));
    memset(grid, 1, WORDS * sizeof *grid);
    memset(steady, 1, WORDS * sizeof *steady);
    work(grid, VERSION == 2 ? 3 : 1, seconds);
    work(steady, 1, seconds);
    free(spare);
    free(steady);
    free(grid);
    return 0;
}
