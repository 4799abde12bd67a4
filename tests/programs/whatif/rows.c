/* glheap whatif --transpose=rows[]:1500x400
 * A matrix whose rows are blocks, walked down its columns. */
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 1500, COLUMNS = 400, PASSES = 4 };

int main(void)
{
#ifdef EDITED
    volatile double *cells = malloc(ROWS * COLUMNS * sizeof *cells);
#define AT(y, x) cells[(x)*ROWS + (y)]
#else
    static volatile double *rows[ROWS];
    for (int y = 0; y < ROWS; y++) {
        double *row = malloc(COLUMNS * sizeof *row);
        rows[y] = row;
    }
#define AT(y, x) rows[y][x]
#endif
    for (int pass = 0; pass < PASSES; pass++)
        for (int x = 0; x < COLUMNS; x++)
            for (int y = 0; y < ROWS; y++)
                AT(y, x) = y + pass;
    printf("%.0f\n", AT(0, 0));
}
