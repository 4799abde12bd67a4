/* Loops that miss equally often, and that a real core runs at very different speeds. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "glheap.h"

enum { LINES = 1 << 16, WORDS = 8, PASSES = 4, ADDS = 3000000 };

static volatile long *lines_named(const char *name)
{
    long *words = aligned_alloc(64, LINES * WORDS * sizeof *words);
    glheap_name(words, name);
    for (long line = 0; line < LINES; line++)
        words[line * WORDS] = 0;
    return words;
}

/* Visits each line once in a pass. */
static long after(long line)
{
    return (line * 40493 + 1) % LINES;
}

static void *count(void *counter)
{
    for (long i = 0; i < ADDS; i++)
        ++*(volatile long *)counter;
    return NULL;
}

static void count_in_two_threads(const char *name, int words_apart)
{
    long *counters = aligned_alloc(64, 2 * words_apart * sizeof *counters + 64);
    glheap_name(counters, name);
    pthread_t other;
    pthread_create(&other, NULL, count, counters);
    count(counters + words_apart);
    pthread_join(other, NULL);
}

/* Walks with a stride, and gives each value to `steps` instructions that must wait for it. */
static inline __attribute__((always_inline)) long stride_and_work(const char *name, int steps)
{
    volatile long *words = lines_named(name);
    glheap_phase(name);
    long sum = 0;
    for (long i = 0; i < PASSES * LINES; i++) {
        long value = words[i * 5 % LINES * WORDS];
#pragma GCC unroll 32
        for (int step = 0; step < steps; step++) {
            value ^= i;
            __asm__("" : "+r"(value));
        }
        sum += value;
    }
    glheap_phase("rest");
    return sum;
}

/* Comes back, again and again, to 40 lines that lie 32 KiB apart. */
static long walk_a_column(void)
{
    volatile long *words = lines_named("column");
    glheap_phase("column");
    long sum = 0;
    for (long pass = 0; pass < PASSES * LINES / 40; pass++)
        for (long row = 0; row < 40; row++)
            sum += words[row * 4096];
    return sum;
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "threads") == 0) {
        count_in_two_threads("together", 1);
        count_in_two_threads("apart", WORDS);
        return 0;
    }
    if (argc > 1 && strcmp(argv[1], "column") == 0)
        return walk_a_column() < 0;
    if (argc > 1 && strcmp(argv[1], "strides") == 0)
        return stride_and_work("bare", 0) + stride_and_work("crowded", 32) < 0;
    volatile long *chased = lines_named("chased"), *gathered = lines_named("gathered");
    volatile long *streamed = lines_named("streamed"), *stored = lines_named("stored");
    glheap_phase("loops");
    long sum = 0;
    for (long i = 0, line = 0; i < PASSES * LINES; i++)
        line = after(line + chased[line * WORDS]);
    for (long i = 0, line = 0; i < PASSES * LINES; i++, line = after(line))
        sum += gathered[line * WORDS];
    for (long i = 0; i < PASSES * LINES; i++)
        sum += streamed[(i + (sum & 1)) % LINES * WORDS];
    for (long i = 0, line = 0; i < PASSES * LINES; i++, line = after(line))
        stored[line * WORDS] = i;
    glheap_phase("sums");
    double quotient = (double)sum;
    for (long i = 0; i < 100 * LINES; i++)
        quotient = 1 / (quotient + 1);
    printf("%f\n", quotient);
}
