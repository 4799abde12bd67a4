/* Threads replace each other's blocks in a growing heap: first of one kind, so that its leaves hold
 * short codes, then of 64 stacks and every small size. Prints what each site made and still holds.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "workload.h"

enum { THREADS = 4, PLACES = 100000, STEPS = 150000, SIZE_BITS = 9, PLAIN = 0, MIXED = 1 };

/* A block's address, above its site and its size. */
static atomic_ulong places[PLACES];
static atomic_long allocations[2], bytes[2], live_bytes[2];

static void keep(unsigned place, void *block, unsigned long site, unsigned long size)
{
    allocations[site]++;
    bytes[site] += (long)size;
    live_bytes[site] += (long)size;
    unsigned long old = atomic_exchange(&places[place % PLACES],
                                        ((unsigned long)block << 1 | site) << SIZE_BITS | size);
    live_bytes[old >> SIZE_BITS & 1] -= (long)(old % (1 << SIZE_BITS));
    free((void *)(old >> (SIZE_BITS + 1)));
}

static NOINLINE void by_path(unsigned *seed, int depth)
{
    if (depth == 0) {
        unsigned long size = rand_r(seed) % (1 << SIZE_BITS);
        keep(rand_r(seed), malloc(size), MIXED, size); /* @mixed */
    } else if (rand_r(seed) & 1) {
        by_path(seed, depth - 1);
        __asm__ volatile("nop");
    } else {
        by_path(seed, depth - 1);
    }
    USE(seed);
}

static void *replace_blocks(void *number)
{
    unsigned seed = (unsigned)(long)number;
    for (int step = 0; step < STEPS; step++) {
        unsigned long size = 8 + step % 3 * 16;
        if (step > STEPS / 3 && step % 2)
            by_path(&seed, 6);
        else
            keep(rand_r(&seed), malloc(size), PLAIN, size); /* @plain */
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, replace_blocks, (void *)i);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int site = PLAIN; site <= MIXED; site++)
        printf("%s %ld %ld %ld\n", site == MIXED ? "mixed" : "plain", allocations[site],
               bytes[site], live_bytes[site]);
    return 0;
}
