/* An array code: sweeps of a five-point stencil over two large grids. */
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 2000, SWEEPS = 150 };

int main(void)
{
    double(*now)[SIDE] = calloc(SIDE, sizeof *now), (*next)[SIDE] = calloc(SIDE, sizeof *next);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            now[y][x] = 1 + (x ^ y) % 7;
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (int y = 1; y < SIDE - 1; y++)
            for (int x = 1; x < SIDE - 1; x++)
                next[y][x] = (now[y - 1][x] + now[y + 1][x] + now[y][x - 1] + now[y][x + 1]) / 4;
        double(*swapped)[SIDE] = now;
        now = next;
        next = swapped;
    }
    printf("%f\n", now[SIDE / 2][SIDE / 2]);
    return 0;
}
