/* Programs with a fault of each kind, and well-behaved ones: shapes NAME [SECONDS]. */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "workload.h"

#define MIB ((size_t)1 << 20)

static double seconds = 0.6;
static size_t one = 1; /* keeps sizes from the compiler */
static uint64_t seed = 88172645463325252;

static void *filled(size_t bytes)
{
    void *block = malloc(bytes);
    USE(block);
    return memset(block, 0, bytes);
}

static size_t *shuffled(size_t count)
{
    size_t *order = malloc(count * sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = i * 2654435761 % count;
    return order;
}

struct particle {
    double x, y, z;
    char label[80];
    double vx, vy, vz;
    double history[14];
    long id;
};

static NOINLINE void advance(struct particle *particle)
{
    particle->x += particle->vx;
    particle->y += particle->vy;
}

static void wide_struct_in_callee(void)
{
    size_t count = 200000 * one;
    struct particle *subject = filled(count * sizeof *subject);
    SPEND (seconds)
        for (size_t i = 0; i < count; i++)
            advance(&subject[i]);
}

static void wide_struct_in_two_loops(void)
{
    static struct particle subject[200000];
    SPEND (seconds) {
        for (size_t i = 0; i < 200000; i++)
            subject[i].z += 1;
        USE(subject);
        for (size_t i = 0; i < 200000; i++)
            subject[i].id++;
    }
}

static void few_wide_structs(void)
{
    struct particle *subject = filled(200000 * sizeof *subject);
    SPEND (seconds)
        for (size_t i = 0; i < 2000 * one; i++)
            advance(&subject[i]);
}

struct cross_sections {
    double energy, total, elastic, absorption, fission, nu, rest[2];
};

static double sum_of(const struct cross_sections *point)
{
    return point->energy + point->total + point->elastic + point->absorption + point->fission +
           point->nu;
}

static void all_members_streamed(void)
{
    size_t count = MIB * one;
    struct cross_sections *subject = filled(count * sizeof *subject);
    SPEND (seconds) {
        double sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += sum_of(&subject[i]);
        USE(sum > 0);
    }
}

/* The first member takes nearly all the samples, yet splitting it off would gain nothing. */
static void all_members_at_random(void)
{
    struct cross_sections *subject = filled(8 * MIB * sizeof *subject);
    SPEND (seconds) {
        double sum = 0;
        for (int i = 0; i < 10000; i++)
            sum += sum_of(&subject[xorshift(&seed) % (8 * MIB)]);
        USE(sum > 0);
    }
}

static NOINLINE void multiply(double *c, const double *a, const double *b, size_t n, size_t i)
{
    for (size_t j = 0; j < n; j++) {
        double sum = 0;
        for (size_t k = 0; k < n; k++)
            sum += a[i * n + k] * b[k * n + j];
        c[i * n + j] = sum;
    }
}

static void naive_product(void)
{
    size_t n = 1500 * one, i = 0;
    double *a = filled(n * n * sizeof *a), *c = filled(n * n * sizeof *c);
    double *subject = filled(n * n * sizeof *subject);
    SPEND (seconds)
        multiply(c, a, subject, n, i++ % n);
}

static size_t tile_end(size_t start, size_t n)
{
    return start + 48 < n ? start + 48 : n;
}

static NOINLINE void multiply_tile(double *c, const double *a, const double *b, size_t n, size_t ii,
                                   size_t jj, size_t kk)
{
    for (size_t i = ii; i < tile_end(ii, n); i++)
        for (size_t j = jj; j < tile_end(jj, n); j++)
            for (size_t k = kk; k < tile_end(kk, n); k++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
}

static void blocked_product(void)
{
    size_t n = 1000 * one;
    double *a = filled(n * n * sizeof *a), *c = filled(n * n * sizeof *c);
    double *subject = filled(n * n * sizeof *subject);
    SPEND (seconds)
        for (size_t jj = 0; jj < n; jj += 48)
            for (size_t kk = 0; kk < n; kk += 48)
                multiply_tile(c, a, subject, n, 0, jj, kk);
}

static void transposition(void)
{
    size_t n = 3000 * one;
    float *from = filled(n * n * sizeof *from), *subject = filled(n * n * sizeof *subject);
    SPEND (seconds) {
        for (size_t i = 0; i < n; i++)
            for (size_t j = 0; j < n; j++)
                subject[j * n + i] = from[i * n + j];
        USE(subject);
    }
}

static void blocked_transposition(void)
{
    size_t n = 2048 * one;
    float *from = filled(n * n * sizeof *from), *subject = filled(n * n * sizeof *subject);
    SPEND (seconds) {
        for (size_t ii = 0; ii < n; ii += 32)
            for (size_t jj = 0; jj < n; jj += 32)
                for (size_t i = ii; i < ii + 32; i++)
                    for (size_t j = jj; j < jj + 32; j++)
                        subject[j * n + i] = from[i * n + j];
        USE(subject);
    }
}

static void rows_of_their_own(void)
{
    size_t n = 2500 * one;
    double **rows = malloc(n * sizeof *rows);
    for (size_t i = 0; i < n; i++) {
        double *subject = filled(n * sizeof *subject);
        rows[i] = subject;
    }
    SPEND (seconds)
        for (size_t j = 0; j < n; j++)
            for (size_t i = 0; i < n; i++)
                rows[i][j] += 1;
}

static void cube_inside_out(void)
{
    static int subject[200][210][220];
    SPEND (seconds) {
        for (int z = 0; z < 220; z++)
            for (int y = 0; y < 210; y++)
                for (size_t x = 0; x < 200 * one; x++)
                    subject[x][y][z] += z;
        USE(subject);
    }
}

static void stencil(void)
{
    size_t n = 2048 * one;
    double *subject = filled(n * n * sizeof *subject), *next = filled(n * n * sizeof *next);
    SPEND (seconds) {
        for (size_t i = 1; i < n - 1; i++)
            for (size_t j = 1; j < n - 1; j++)
                next[i * n + j] = 0.25 * (subject[(i - 1) * n + j] + subject[(i + 1) * n + j] +
                                          subject[i * n + j - 1] + subject[i * n + j + 1]);
        double *done = next;
        next = subject;
        subject = done;
    }
}

static NOINLINE long sum_columns(const long *grid, size_t rows, size_t columns, size_t row_length)
{
    long sum = 0;
    for (size_t column = 0; column < columns; column++) {
        for (size_t row = 0; row < rows; row++)
            sum += grid[row * row_length + column];
        USE(sum);
    }
    return sum;
}

static void even_rows(void)
{
    long *subject = filled(100 * 1024 * sizeof *subject);
    SPEND (seconds)
        USE(sum_columns(subject, 100, 1024, 1024));
}

static void padded_rows(void)
{
    long *subject = filled(100 * 1032 * sizeof *subject);
    SPEND (seconds)
        USE(sum_columns(subject, 100, 1024, 1032));
}

static void page_headers(void)
{
    size_t pages = 400 * one;
    long *subject = filled(pages * 4096);
    SPEND (seconds)
        for (int round = 0; round < 100; round++)
            USE(sum_columns(subject, pages, 1, 512 * one));
}

static void arrays_in_step(void)
{
    enum { ARRAYS = 24, LENGTH = 4096 };
    long *arrays[ARRAYS];
    for (size_t i = 0; i < ARRAYS; i++) {
        long *subject = aligned_alloc(4096, LENGTH * sizeof *subject);
        arrays[i] = memset(subject, 0, LENGTH * sizeof *subject);
    }
    SPEND (seconds)
        for (size_t j = 0; j < LENGTH; j++)
            for (size_t i = 0; i < ARRAYS * one; i++)
                arrays[i][j]++;
}

struct node {
    struct node *next, *other;
    long value[6];
};

enum { NODES = 3 << 20 };

static struct node **separate_nodes(void)
{
    struct node **nodes = malloc(NODES * sizeof *nodes);
    for (size_t i = 0; i < NODES; i++) {
        struct node *subject = calloc(1, sizeof *subject);
        nodes[i] = subject;
    }
    return nodes;
}

static void follow(const struct node *node)
{
    SPEND (seconds) {
        long sum = 0;
        for (int i = 0; i < 20000; i++, node = node->next)
            sum += node->value[0] + node->value[2] + node->value[4];
        USE(sum);
    }
}

static void scattered_list(void)
{
    struct node **nodes = separate_nodes();
    for (size_t i = 0; i < NODES; i++) /* a ring of 2^21, as the step has full period */
        nodes[i]->next = nodes[(i * 1664525 + 1013904223) % (1 << 21)];
    follow(nodes[0]);
}

static void list_as_allocated(void)
{
    struct node **nodes = separate_nodes();
    for (size_t i = 0; i < NODES; i++)
        nodes[i]->next = nodes[(i + 1) % NODES];
    follow(nodes[0]);
}

static void list_in_an_arena(void)
{
    struct node *subject = filled(NODES * sizeof *subject);
    for (size_t i = 0; i < NODES; i++)
        subject[i].next = &subject[(i + 1) % NODES];
    follow(subject);
}

static NOINLINE long total_of(const struct node *tree)
{
    return tree ? total_of(tree->next) + tree->value[0] + total_of(tree->other) : 0;
}

static void scattered_tree(void)
{
    struct node **nodes = separate_nodes();
    size_t *order = shuffled(NODES);
    for (size_t i = 0; 2 * i + 2 < NODES; i++) {
        nodes[order[i]]->next = nodes[order[2 * i + 1]];
        nodes[order[i]]->other = nodes[order[2 * i + 2]];
    }
    SPEND (2 * seconds)
        USE(total_of(nodes[order[1000 + xorshift(&seed) % 1000]]));
}

static NOINLINE long sum_at(const int *table, const unsigned *indexes, size_t count, size_t ahead)
{
    long sum = 0;
    for (size_t i = 0; i + ahead < count; i++) {
        if (ahead)
            __builtin_prefetch(&table[indexes[i + ahead]]);
        sum += table[indexes[i]];
    }
    return sum;
}

static void gather_from(size_t length, bool is_sorted, bool is_prefetched)
{
    int *subject = filled(length * sizeof *subject);
    unsigned *indexes = malloc(8 * MIB * sizeof *indexes);
    for (size_t i = 0; i < 8 * MIB; i++)
        indexes[i] = is_sorted ? i * (length / (8 * MIB)) : xorshift(&seed) % length;
    SPEND (is_prefetched ? seconds : 0)
        USE(sum_at(subject, indexes, 8 * MIB, 16));
    SPEND (is_prefetched ? 0 : seconds) {
        long sum = 0;
        for (size_t i = 0; i < 8 * MIB; i++)
            sum += subject[indexes[i]];
        USE(sum);
    }
}

static void gather(void)
{
    gather_from(96 * MIB, false, false);
}

static void sorted_gather(void)
{
    gather_from(96 * MIB, true, false);
}

static void prefetched_gather(void)
{
    gather_from(96 * MIB, false, true);
}

static void small_table(void)
{
    gather_from(16384, false, false);
}

static NOINLINE bool has_key(const uint64_t *table, uint64_t key)
{
    size_t slot = key * 0x9e3779b97f4a7c15 >> 38;
    while (table[slot] && table[slot] != key)
        slot = (slot + 1) % (64 * MIB);
    return table[slot];
}

static void hash_table_in_huge_pages(void)
{
    uint64_t *subject = aligned_alloc(2 * MIB, 64 * MIB * sizeof *subject);
    madvise(subject, 64 * MIB * sizeof *subject, MADV_HUGEPAGE);
    for (size_t i = 0; i < 64 * MIB; i += 512)
        subject[i] = i;
    SPEND (seconds)
        for (int i = 0; i < 10000; i++)
            USE(has_key(subject, xorshift(&seed)));
}

static void *count_up(void *counter)
{
    SPEND (seconds)
        for (int i = 0; i < 10000; i++)
            __atomic_fetch_add((long *)counter, 1, __ATOMIC_RELAXED);
    return NULL;
}

static void count_in_two_threads(size_t apart)
{
    long *subject = aligned_alloc(64, 256);
    memset(subject, 0, 256);
    pthread_t thread;
    pthread_create(&thread, NULL, count_up, &subject[apart]);
    count_up(&subject[0]);
    pthread_join(thread, NULL);
}

static void neighbouring_counters(void)
{
    count_in_two_threads(1);
}

static void distant_counters(void)
{
    count_in_two_threads(16);
}

static void one_counter(void)
{
    count_in_two_threads(0);
}

static void short_lived_blocks(void)
{
    SPEND (seconds) {
        void *blocks[100];
        for (size_t i = 0; i < 100; i++) {
            char *subject = malloc(200);
            blocks[i] = subject;
        }
        USE(blocks);
        for (size_t i = 0; i < 100; i++)
            free(blocks[i]);
    }
}

static void fresh_buffer_each_time(void)
{
    SPEND (seconds) {
        char *subject = filled(40 * MIB);
        USE(subject);
        free(subject);
    }
}

/* The time in the kernel is that of reading, and the buffer's pages stay. */
static void buffer_for_reading(void)
{
    FILE *zeros = fopen("/dev/zero", "re");
    SPEND (seconds) {
        char *subject = malloc(65536);
        USE(fread(subject, 1, 65536, zeros));
        free(subject);
    }
    fclose(zeros);
}

static void lasting_blocks(void)
{
    USE(separate_nodes());
}

#define PROGRAM(name)                                                                              \
    {                                                                                              \
#name, name                                                                                \
    }
static const struct {
    const char *name;
    void (*run)(void);
} programs[] = {
    PROGRAM(wide_struct_in_callee),
    PROGRAM(wide_struct_in_two_loops),
    PROGRAM(few_wide_structs),
    PROGRAM(all_members_streamed),
    PROGRAM(all_members_at_random),
    PROGRAM(naive_product),
    PROGRAM(blocked_product),
    PROGRAM(transposition),
    PROGRAM(blocked_transposition),
    PROGRAM(rows_of_their_own),
    PROGRAM(cube_inside_out),
    PROGRAM(stencil),
    PROGRAM(even_rows),
    PROGRAM(padded_rows),
    PROGRAM(page_headers),
    PROGRAM(arrays_in_step),
    PROGRAM(scattered_list),
    PROGRAM(list_as_allocated),
    PROGRAM(list_in_an_arena),
    PROGRAM(scattered_tree),
    PROGRAM(gather),
    PROGRAM(sorted_gather),
    PROGRAM(prefetched_gather),
    PROGRAM(small_table),
    PROGRAM(hash_table_in_huge_pages),
    PROGRAM(neighbouring_counters),
    PROGRAM(distant_counters),
    PROGRAM(one_counter),
    PROGRAM(short_lived_blocks),
    PROGRAM(fresh_buffer_each_time),
    PROGRAM(buffer_for_reading),
    PROGRAM(lasting_blocks),
};

int main(int argc, char **argv)
{
    __asm__("" : "+m"(one));
    if (argc > 2)
        seconds = strtod(argv[2], NULL);
    for (size_t i = 0; argc > 1 && i < sizeof programs / sizeof *programs; i++) {
        if (strcmp(argv[1], programs[i].name) == 0) {
            programs[i].run();
            return 0;
        }
    }
    return 1;
}
