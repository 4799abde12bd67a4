/* Irregular accesses that look alike but need different advice: irregular NAME. */
#include <stdlib.h>
#include <string.h>

#include "workload.h"

enum { MANY = 1 << 24, NODES = 1 << 22 };

static const double seconds = 0.8;
static volatile size_t zero; /* keeps values from the compiler */
static uint64_t seed = 88172645463325252;

static void *filled(size_t bytes)
{
    void *block = malloc(bytes);
    USE(block);
    return memset(block, 0, bytes);
}

static NOINLINE long sum(const long *run, size_t length)
{
    long total = 0;
    for (size_t i = 0; i < length; i++)
        total += run[i];
    return total;
}

static void runs_at_computed_places(void)
{
    long *subject = filled(MANY * sizeof *subject);
    SPEND (seconds)
        for (int i = 0; i < 1000; i++) {
            uint64_t random = xorshift(&seed);
            USE(sum(subject + random % (MANY - 32), 4 + (random >> 60)));
        }
}

static void long_rows_at_random(void)
{
    size_t width = 8192 + zero, rows = MANY / width;
    long *subject = filled(MANY * sizeof *subject);
    SPEND (seconds)
        for (int i = 0; i < 100; i++)
            USE(sum(subject + xorshift(&seed) % rows * width, width));
}

static void runs_in_order(void)
{
    unsigned *starts = filled((MANY / 16 + 1) * sizeof *starts);
    long *subject = filled(MANY * sizeof *subject);
    for (size_t i = 1; i <= MANY / 16; i++)
        starts[i] = i * 16 - i % 5;
    SPEND (seconds)
        for (size_t i = 0; i < MANY / 16; i++)
            USE(sum(subject + starts[i], starts[i + 1] - starts[i]));
}

static long *sorted(size_t count)
{
    long *subject = filled(count * sizeof *subject);
    for (size_t i = 0; i < count; i++)
        subject[i] = i;
    return subject;
}

static NOINLINE const long *search(const long *table, size_t count, long key)
{
    while (count > 1) {
        size_t half = count / 2;
        table += table[half] <= key ? half : 0;
        count -= half;
    }
    return table;
}

static void search_in(size_t count)
{
    long *subject = sorted(count);
    SPEND (seconds)
        for (int i = 0; i < 1000; i++)
            USE(search(subject, count, xorshift(&seed) % count));
}

static void branchless_search(void)
{
    search_in(MANY);
}

static void small_search(void)
{
    search_in(4096);
}

static void eytzinger_search(void)
{
    long *subject = filled(MANY * sizeof *subject);
    for (size_t i = 0; i < MANY; i++)
        subject[i] = xorshift(&seed);
    SPEND (seconds)
        for (int i = 0; i < 1000; i++) {
            size_t node = 1;
            for (long key = xorshift(&seed); node < MANY;)
                node = 2 * node + ((subject[node] ^ key) < 0);
            USE(node);
        }
}

struct node {
    struct node *next;
    long key;
};

static void shuffled_pool(void)
{
    struct node *subject = filled(2 * NODES * sizeof *subject), *node = subject;
    for (size_t i = 0; i < 2 * NODES; i++)
        subject[i].next = &subject[(i * 1664525 + 1013904223) % (2 * NODES)];
    SPEND (seconds)
        for (int i = 0; i < 10000; i++) {
            node = node->next;
            USE(node->key + 1);
        }
}

/* It chooses between two links, as a search does, but works on every node. */
static void watch_list(void)
{
    struct clause {
        struct clause *next[2];
        long side, visits;
    } *subject = filled(NODES * sizeof *subject), *clause = subject;
    for (size_t i = 0; i < NODES; i++) {
        subject[i].side = (long)(xorshift(&seed) & 1);
        subject[i].next[subject[i].side] = &subject[(i * 1664525 + 1013904223) % NODES];
    }
    SPEND (seconds)
        for (int i = 0; i < 10000 && clause; i++) {
            clause->visits++;
            clause = clause->side ? clause->next[1] : clause->next[0];
        }
}

static void union_find(void)
{
    unsigned *subject = filled(2 * MANY * sizeof *subject);
    for (unsigned i = 0; i < 2 * MANY; i++)
        subject[i] = i;
    SPEND (seconds)
        for (int i = 0; i < 10000; i++) {
            unsigned at = xorshift(&seed) % (2 * MANY);
            while (subject[at] != at)
                at = subject[at];
            subject[at] = xorshift(&seed) % (at + 1);
        }
}

/* The samples climb as the table fills, though each access is random. */
static void growing_table(void)
{
    long *subject = filled(MANY * sizeof *subject);
    for (size_t size = MANY / 64; size <= MANY; size += MANY / 64)
        SPEND (seconds / 32)
            for (int i = 0; i < 10000; i++)
                USE(subject[xorshift(&seed) % size] + 1);
}

static void keys_from_an_unused_branch(void)
{
    long *subject = filled(MANY * sizeof *subject), *replayed = filled(10000 * sizeof *replayed);
    SPEND (seconds)
        for (int i = 0; i < 10000; i++) {
            uint64_t key = zero ? (uint64_t)replayed[i] : xorshift(&seed);
            USE(subject[key * 0x9e3779b97f4a7c15 >> 40] + 1);
        }
}

static NOINLINE void use_temporary(size_t count)
{
    char *subject = malloc(count);
    USE(subject);
    USE(memset(subject, 1, count));
    free(subject);
}

static void temporaries_of_many_sizes(void)
{
    for (int step = 0; step < 40; step++)
        for (size_t i = 0; i < 8; i++)
            use_temporary(i ? 256 << 10 : 40 << 20);
}

struct pair {
    long first[5], second;
};

static void straddling_elements(void)
{
    static _Alignas(64) struct pair subject[1024];
    SPEND (seconds / 2)
        for (size_t i = 0; i < 100000; i++)
            USE(subject[xorshift(&seed) % 1024].second++);
}

#define PROGRAM(name)                                                                              \
    if (strcmp(words[1], #name) == 0)                                                              \
    return name(), 0

int main(int count, char **words)
{
    if (count < 2)
        return 1;
    PROGRAM(runs_at_computed_places);
    PROGRAM(long_rows_at_random);
    PROGRAM(runs_in_order);
    PROGRAM(branchless_search);
    PROGRAM(small_search);
    PROGRAM(eytzinger_search);
    PROGRAM(shuffled_pool);
    PROGRAM(watch_list);
    PROGRAM(union_find);
    PROGRAM(growing_table);
    PROGRAM(keys_from_an_unused_branch);
    PROGRAM(temporaries_of_many_sizes);
    PROGRAM(straddling_elements);
    return 1;
}
