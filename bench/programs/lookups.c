/* A fixed amount of work whose time hardly varies: dependent reads of a table that fits in L2. */
#include <stdint.h>
#include <stdlib.h>

enum { SLOTS = 1 << 15, STEPS = 150000000 };

int main(void)
{
    uint32_t *table = malloc(SLOTS * sizeof *table);
    for (uint32_t i = 0; i < SLOTS; i++)
        table[i] = i * 1664525 + 1013904223;
    uint32_t sum = 0;
    for (uint32_t i = 0; i < STEPS; i++)
        sum += table[(sum + i) % SLOTS];
    free(table);
    return sum == 1;
}
