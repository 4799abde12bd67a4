/* glheap whatif --arena=cell
 * Lists that are built, walked and freed. An arena also spares the allocator's own misses. */
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 100000, ROUNDS = 3 };

struct cell {
    struct cell *next;
    long value;
};

int main(void)
{
#ifdef EDITED
    struct cell *arena = malloc(COUNT * sizeof *arena);
#endif
    long sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct cell *volatile first = NULL;
        for (long i = 0; i < COUNT; i++) {
#ifdef EDITED
            struct cell *cell = &arena[i];
#else
            struct cell *cell = malloc(sizeof *cell);
#endif
            *cell = (struct cell){first, i};
            first = cell;
        }
        for (struct cell *at = first, *next; at; at = next) {
            next = at->next;
            sum += at->value;
#ifndef EDITED
            free(at);
#endif
        }
    }
    printf("%ld\n", sum);
}
