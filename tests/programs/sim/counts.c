/* Objects of every kind, each with a number of accesses that is known by arithmetic. */
#include <stdlib.h>
#include <sys/mman.h>

#include "workload.h"

enum { LINE = 64, PAGE = 4096, NODES = 3000 };

struct node {
    long key, value, spare;
};

struct particle {
    double mass, charge, rest[6];
};

volatile int often, seldom;
static __thread volatile long per_thread[4];

static NOINLINE void walk(const volatile char *block, size_t count, size_t stride, int passes)
{
    for (int pass = 0; pass < passes; pass++)
        for (size_t i = 0; i < count; i++)
            (void)block[i * stride]; /* @walk */
}

/* Valgrind drops such loads unless it is asked to keep them. */
static NOINLINE void load_unused(const volatile long *word)
{
    (void)word[0], (void)word[1], (void)word[2], (void)word[3];
}

/* The allocator's header for each node lies in the same 16 bytes as the node before it. */
static NOINLINE void use_small_blocks(void)
{
    static volatile struct node *evens[NODES], *odds[NODES];
    for (int i = 0; i < NODES; i++) {
        evens[i] = malloc(sizeof(struct node)); /* @even */
        odds[i] = malloc(sizeof(struct node));  /* @odd */
    }
    for (int i = 0; i < 2 * NODES; i++)
        (i % 2 ? odds : evens)[i / 2]->spare = i;
    for (int i = 0; i < NODES; i++) {
        free((void *)evens[i]);
        volatile struct node *heir = malloc(sizeof *heir); /* @heir */
        heir->key = heir->spare = 1;
    }
}

static NOINLINE void use_fields(void)
{
    volatile struct particle *particles = aligned_alloc(LINE, 100 * sizeof *particles);
    for (int pass = 0; pass < 300; pass++) {
        for (int i = 0; i < 100; i++) {
            particles[i].mass = pass;
            particles[i].charge = particles[i].charge * particles[i].charge;
        }
    }
}

int main(void)
{
    char *stream = aligned_alloc(PAGE, 16384 * LINE); /* @stream */
    walk(stream, 16384 * 8, 8, 2);
    char *medium = aligned_alloc(PAGE, 512 * LINE); /* @medium */
    walk(medium, 512, LINE, 10);
    char *column = aligned_alloc(PAGE, 8 * PAGE); /* @column */
    walk(column, 8, PAGE, 500);
    char *pages = mmap(NULL, 40 * PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); /* @pages */
    walk(pages, 40, PAGE, 5);

    long *unused = malloc(4 * sizeof *unused); /* @unused */
    load_unused(unused);
    long *counter = malloc(sizeof *counter); /* @counter */
    for (int i = 0; i < 700; i++) {
        __asm__ volatile("addq $1, %0" : "=m"(*counter));
        often = i;
        per_thread[i % 4] = seldom + often;
    }
    use_small_blocks();
    use_fields();
    return 3;
}
