/* glheap whatif --transpose=prices:5000x300
 * A matrix of 5000 rows and 300 columns that is only ever walked down its columns. */
#include <stdio.h>
#include <stdlib.h>

enum { DAYS = 5000, SHARES = 300, PASSES = 3 };

#ifdef EDITED
#define AT(day, share) ((share)*DAYS + (day))
#else
#define AT(day, share) ((day)*SHARES + (share))
#endif

int main(void)
{
    volatile double *prices = aligned_alloc(64, DAYS * SHARES * sizeof *prices);
    for (int pass = 0; pass < PASSES; pass++)
        for (int share = 0; share < SHARES; share++)
            for (int day = 0; day < DAYS; day++)
                prices[AT(day, share)] = day + pass;
    printf("%.0f\n", prices[0]);
}
