/* chase SECONDS: follows a chain of indices through one small table. */
#include <stdlib.h>

#include "workload.h"

enum { SLOTS = 1024 };

static NOINLINE uint64_t follow(const uint32_t *table)
{
    uint64_t at = 0;
    for (int i = 0; i < 200000; i++)
        at = table[at];
    return at;
}

int main(int argc, char **argv)
{
    uint32_t *table = malloc(SLOTS * sizeof *table); /* @table */
    for (uint32_t i = 0; i < SLOTS; i++)
        table[i] = (i * 5 + 1) % SLOTS;
    SPEND (argc > 1 ? atof(argv[1]) : 0)
        USE(follow(table));
    return 0;
}
