/* two_phases FIRST SECOND [STACKS]: spends those seconds on one block and then on another, having
 * allocated from that many different call stacks. Says "halfway" between them. */
#include <stdio.h>
#include <stdlib.h>

#include "workload.h"

static NOINLINE void work_on(volatile long *counter, double seconds)
{
    SPEND (seconds)
        for (int i = 0; i < 10000; i++)
            __atomic_add_fetch(counter, 1, __ATOMIC_SEQ_CST);
}

static NOINLINE void branch(unsigned long path)
{
    if (path <= 1) {
        USE(malloc(8)); /* @leaf */
    } else if (path % 2) {
        branch(path / 2);
        USE(1);
    } else {
        branch(path / 2);
        USE(2);
    }
}

int main(int count, char **words)
{
    long *early = calloc(1, 100); /* @early */
    long *late = calloc(1, 200);  /* @late */
    for (unsigned long path = count > 3 ? strtoul(words[3], NULL, 10) : 0; path > 0; path--)
        branch(path);
    work_on(early, strtod(words[1], NULL));
    puts("halfway");
    fflush(stdout);
    work_on(late, strtod(words[2], NULL));
    return 0;
}
