/* Loops of many shapes, each of which spends the same time waiting for a block of its own. */
#include <stdlib.h>
#include <string.h>

#include "workload.h"

enum { BYTES = 32 << 20, CELLS = BYTES / 8, STEPS = 20000 };

struct node {
    struct node *next;
    uint64_t key;
    char unused[48];
};

enum { NODES = BYTES / sizeof(struct node) };

static uint64_t seed = 1;

/* Gives the next index only when `previous` is known, so that misses cannot overlap. */
#define SCRAMBLE(previous) (((previous)*0x9e3779b97f4a7c15 >> 40) % CELLS)

static NOINLINE void gather(const uint64_t *table)
{
    uint64_t sum = seed;
    for (uint64_t i = 0; i < STEPS; i++)
        sum += table[SCRAMBLE(sum + i)];
    seed = sum;
}

static NOINLINE void update(uint64_t *table)
{
    uint64_t state = seed++;
    for (uint64_t i = 0; i < STEPS; i++)
        state += ++table[SCRAMBLE(state + i)];
}

static NOINLINE const struct node *search(const struct node *node, uint64_t key)
{
    for (int i = 0; i < STEPS && node->key != key; i++)
        node = node->next;
    return node;
}

/* The cost lies in the nodes, and not in the array that points to them. */
static NOINLINE void through_pointers(struct node *const *pointers)
{
    uint64_t sum = seed % NODES;
    for (uint64_t i = 0; i < STEPS; i++)
        sum = (sum + 1 + pointers[sum]->key) % NODES;
    seed = sum;
}

static void *filled(void *block)
{
    USE(block);
    return memset(block, 1, BYTES);
}

static size_t shuffled(size_t index)
{
    return (index * 1664525 + 1013904223) % NODES;
}

int main(void)
{
    uint64_t *gathered = filled(malloc(BYTES));   /* @gathered */
    uint64_t *updated = filled(malloc(BYTES));    /* @updated */
    struct node *list = filled(malloc(BYTES));    /* @list */
    struct node *targets = filled(malloc(BYTES)); /* @targets */
    char *cleared = filled(malloc(BYTES));        /* @cleared */
    struct node **pointers = malloc(NODES * sizeof *pointers);
    for (size_t i = 0; i < NODES; i++) {
        list[i].next = &list[shuffled(i)];
        pointers[i] = &targets[shuffled(i)];
        targets[i].key = 0;
    }
    const double seconds = 0.3;
    const struct node *node = list;
    SPEND (seconds)
        gather(gathered);
    SPEND (seconds)
        update(updated);
    SPEND (seconds)
        USE(node = search(node, 0));
    SPEND (seconds)
        through_pointers(pointers);
    SPEND (seconds)
        USE(memset(cleared, (int)seed, BYTES));
    uint64_t state = 1;
    SPEND (seconds)
        for (int i = 0; i < STEPS; i++)
            xorshift(&state);
    USE(state);
    return 0;
}
