/* glheap whatif --reorder=routes:cost,is_open
 * A global array, with a bit-field and a union among the members. */
#include <stdio.h>

enum { COUNT = 40000, LOOKUPS = 1000000 };

typedef struct {
#ifdef EDITED
    long cost;
    unsigned is_open : 1, lanes : 3;
#endif
    char from[52];
#ifndef EDITED
    long cost;
#endif
    union {
        char to[56];
        long code;
    };
#ifndef EDITED
    unsigned is_open : 1, lanes : 3;
#endif
} Route;

volatile Route routes[COUNT] __attribute__((aligned(64)));

int main(void)
{
    for (long i = 0; i < COUNT; i++)
        routes[i].cost = i;
    unsigned long state = 1;
    long sum = 0;
    for (long i = 0; i < LOOKUPS; i++) {
        state = state * 6364136223846793005 + 1;
        long at = (state >> 33) % COUNT;
        sum += routes[at].cost + routes[at].is_open;
    }
    printf("%ld\n", sum);
}
