/* Spends a tenth of a second, and takes a MiB, for each unit of its argument. */
#include <stdlib.h>

#include "workload.h"

struct entry {
    uint64_t key;
    uint64_t value;
};

static NOINLINE uint64_t look_up(const struct entry *entries, size_t count, uint64_t state)
{
    uint64_t sum = 0;
    for (int i = 0; i < 10000; i++)
        sum += entries[(xorshift(&state) + sum) & (count - 1)].value;
    return state + sum;
}

int main(int argc, char **argv)
{
    long units = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    size_t count = (1 << 20) / sizeof(struct entry);
    struct entry *table = calloc(units * count, sizeof *table); /* @table */
    uint64_t state = 1;
    for (size_t i = 0; i < units * count; i++)
        table[i].key = i;
    SPEND (0.1 * (double)units)
        state = look_up(table, count, state);
    USE(state);
    USE(table);
    return 0;
}
