/* glheap whatif --split=points:energy
 * Every lookup reads the whole of one cache line, so the split makes it worse. */
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 400000, LOOKUPS = 1000000 };

#ifdef EDITED
struct point {
    double sections[7];
};
#define ENERGY(i) energies[i]
#else
struct point {
    double energy, sections[7];
};
#define ENERGY(i) points[i].energy
#endif

int main(void)
{
    volatile struct point *points = aligned_alloc(64, COUNT * sizeof *points);
#ifdef EDITED
    volatile double *energies = aligned_alloc(64, COUNT * sizeof *energies);
#endif
    unsigned long state = 1;
    double sum = 0;
    for (long i = 0; i < LOOKUPS; i++) {
        state = state * 6364136223846793005 + 1;
        long at = (state >> 33) % COUNT;
        sum += ENERGY(at);
        for (int section = 0; section < 7; section++)
            sum += points[at].sections[section];
    }
    printf("%d\n", sum == 0);
}
