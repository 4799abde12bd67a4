/* Builds the blocks and pointers that stdin describes: a count, then lines of FROM TO OFFSET. FROM
 * is -1 for a root. Block N has 2^N + 1024 bytes, so that a total names its blocks. */
#include <stdio.h>
#include <stdlib.h>

#include "leaky.h"

enum { MOST_BLOCKS = 20, MOST_POINTERS = 100 };

static char *volatile roots[MOST_POINTERS];

static APART void build(void)
{
    char *blocks[MOST_BLOCKS];
    int count = 0, from, to, offset;
    if (scanf("%d", &count) != 1)
        abort();
    for (int i = 0; i < count; i++)
        blocks[i] = calloc(1, 1024 + (1U << i)); /* @blocks */
    for (int i = 0; scanf("%d %d %d", &from, &to, &offset) == 3; i++)
        (from < 0 ? roots : (char *volatile *)blocks[from])[i] = blocks[to] + offset;
}

int main(void)
{
    build();
    scrub();
    return 0;
}
