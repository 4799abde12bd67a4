/* glheap check --races
 * One race, among OpenMP's constructs that are used rightly. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 64 };

struct {
    long guarded, locked, counted, in_order, lost;
} totals;

static long fibonacci(int n)
{
    long a, b;
    if (n < 2)
        return n;
#pragma omp task shared(a)
    a = fibonacci(n - 1);
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

int main(void)
{
    double *now = calloc(CELLS, sizeof *now), *next = calloc(CELLS, sizeof *next), sum = 0;
    omp_lock_t lock;
    omp_init_lock(&lock);
    omp_set_num_threads(4);
    for (int step = 0; step < 4; step++) {
#pragma omp parallel for reduction(+ : sum)
        for (int i = 1; i < CELLS - 1; i++)
            sum += next[i] = now[i - 1] + now[i + 1] + 1;
#pragma omp parallel for schedule(dynamic)
        for (int i = 0; i < CELLS; i++)
            now[i] = next[CELLS - 1 - i];
    }
#pragma omp parallel
    {
#pragma omp for
        for (int i = 0; i < CELLS; i++)
            now[i] = i;
#pragma omp for ordered schedule(static, 1)
        for (int i = 0; i < CELLS; i++) {
            next[i] = now[CELLS - 1 - i];
#pragma omp ordered
            totals.in_order += i;
        }
#pragma omp single
        now[0] = (double)fibonacci(8);
#pragma omp critical
        totals.guarded += (long)now[0];
#pragma omp atomic
        totals.counted++;
        omp_set_lock(&lock);
        totals.locked++;
        omp_unset_lock(&lock);
#pragma omp barrier
        totals.lost += totals.locked; /* error: race totals lost */
    }
    printf("%g %ld %ld\n", sum, totals.guarded, totals.lost);
    free(now);
    free(next);
}
