/* Blocks that come to rest in the program's own containers, and an arena of two types. */
#include <stdlib.h>
#include <string.h>

#include "workload.h"

enum { COUNT = 20000, BUCKETS = 64, CHUNK_BYTES = 1 << 16, LEVELS = 4 };

struct entry {
    struct entry *next;
    void *value;
};

struct table {
    struct entry **buckets;
    struct entry *newest;
};

struct store {
    struct table *users, *groups;
    char *a, *b, *c;
};

struct profile {
    long age;
};

struct tower {
    double score;
    struct {
        struct tower *forward;
        long span;
    } level[];
};

struct point {
    double x, y;
};

struct label {
    int length, uses;
    struct label *older;
    char text[24];
};

static char *arena_next, *arena_end;
static struct point *points[COUNT];
static struct label *labels[COUNT];
static struct tower *towers[COUNT];

static NOINLINE struct table *new_table(void)
{
    struct table *table = calloc(1, sizeof *table);
    struct entry **fresh = calloc(BUCKETS, sizeof(struct entry *));
    table->buckets = fresh;
    return table;
}

static NOINLINE void put(struct table *table, long key, void *value)
{
    struct entry *entry = malloc(sizeof *entry);
    *entry = (struct entry){table->buckets[key % BUCKETS], value};
    table->buckets[key % BUCKETS] = entry;
}

static NOINLINE void fill(struct store *store)
{
    store->users = new_table();
    store->groups = new_table();
    for (long key = 0; key < 300; key++) {
        struct profile *made = calloc(1, sizeof *made);
        put(store->users, key, made);
    }
    for (long key = 0; key < 100; key++)
        put(store->groups, key, NULL);
}

static NOINLINE void *take(size_t bytes)
{
    if ((size_t)(arena_end - arena_next) < bytes) {
        arena_next = calloc(1, CHUNK_BYTES);
        arena_end = arena_next + CHUNK_BYTES;
    }
    arena_next += bytes;
    return arena_next - bytes;
}

static NOINLINE long visit(size_t at)
{
    const struct point *point = points[at * 7919 % COUNT];
    const struct label *label = labels[at * 6007 % COUNT];
    const struct tower *tower = towers[at * 4001 % COUNT];
    long sum = (long)point->y;
    USE(sum);
    sum += label->uses;
    USE(sum);
    return sum + tower->level[at % LEVELS].span;
}

static NOINLINE double *rank_pages(void)
{
    double *scores = calloc(COUNT * 100, sizeof *scores);
    SPEND (0.3)
        for (size_t i = 0; i < COUNT; i++)
            USE((long)scores[i * 7919 % (COUNT * 100)]);
    return scores;
}

int main(void)
{
    static struct store store;
    fill(&store);
    USE(&store);
    for (size_t i = 0; i < COUNT; i++) {
        points[i] = take(sizeof(struct point));
        labels[i] = take(sizeof(struct label));
        towers[i] = calloc(1, sizeof(struct tower) + LEVELS * sizeof towers[i]->level[0]);
    }
    SPEND (0.6)
        for (size_t i = 0; i < COUNT; i++)
            USE(visit(i));
    double *page_ranks = rank_pages();
    USE(page_ranks);
}
