/* Counts visits in a hash table with chains, whose nodes come from an arena. */
#include <stdio.h>
#include <stdlib.h>

enum { VISITORS = 6000000, VISITS = 4000000, BUCKET_BITS = 19, ARENA_NODES = 4096 };

struct visitor {
    struct visitor *next;
    long key, visits;
};

static struct visitor *buckets[1 << BUCKET_BITS];

static struct visitor *new_visitor(void)
{
    static struct visitor *arena;
    static size_t used;
    if (used % ARENA_NODES == 0)
        arena = malloc(ARENA_NODES * sizeof *arena);
    return &arena[used++ % ARENA_NODES];
}

static struct visitor *visitor_of(long key)
{
    struct visitor **bucket = &buckets[key * 0x9e3779b97f4a7c15 >> (64 - BUCKET_BITS)];
    for (struct visitor *visitor = *bucket; visitor; visitor = visitor->next)
        if (visitor->key == key)
            return visitor;
    struct visitor *visitor = new_visitor();
    *visitor = (struct visitor){*bucket, key};
    return *bucket = visitor;
}

int main(void)
{
    long repeats = 0;
    for (long i = 0; i < VISITS; i++)
        repeats += visitor_of(1 + random() % VISITORS)->visits++;
    printf("%ld\n", repeats);
}
