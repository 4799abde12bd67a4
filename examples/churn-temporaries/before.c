/* Smooths a field. Each step makes its temporaries, of two sizes, and frees them at its end. */
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 1 << 15, CORNERS = 8, STEPS = 600 };

static double *allocate(size_t count)
{
    return malloc(count * sizeof(double));
}

static void step(double *field)
{
    double *forces = allocate(CELLS * CORNERS), *sums = allocate(CELLS);
    for (size_t cell = 0; cell < CELLS; cell++)
        for (size_t corner = 0; corner < CORNERS; corner++)
            forces[cell * CORNERS + corner] = field[(cell + corner) % CELLS] / CORNERS;
    for (size_t cell = 0; cell < CELLS; cell++) {
        sums[cell] = 0;
        for (size_t corner = 0; corner < CORNERS; corner++)
            sums[cell] += forces[cell * CORNERS + corner];
    }
    double *blend = allocate(CELLS * CORNERS);
    for (size_t i = 0; i < CELLS * CORNERS; i++)
        blend[i] = (forces[i] * CORNERS + sums[i / CORNERS]) / 2;
    for (size_t cell = 0; cell < CELLS; cell++)
        field[cell] = blend[cell * CORNERS];
    free(blend);
    free(sums);
    free(forces);
}

int main(void)
{
    static double field[CELLS] = {1e6};
    for (int i = 0; i < STEPS; i++)
        step(field);
    printf("%.3f\n", field[CELLS - 1000]);
}
