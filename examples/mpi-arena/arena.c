/* Each rank carves a grid and its particles out of one arena, and deposits the particles' charge on
 * the grid. The first rank has four times the particles of the others. */
#include <glheap.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 1 << 23, PARTICLES_A_RANK = 500000, STEPS = 40 };

struct particle {
    unsigned cell;
    float charge;
    double velocity[3];
};

struct arena {
    char *memory;
    size_t used;
};

static void *carve(struct arena *arena, size_t bytes, const char *name)
{
    void *block = arena->memory + arena->used;
    arena->used += bytes;
    glheap_declare(block, bytes, name);
    return block;
}

static void deposit(float *grid, struct particle *particles, size_t count)
{
    for (struct particle *particle = particles; particle < particles + count; particle++) {
        grid[particle->cell] += particle->charge;
        particle->cell = (particle->cell * 1664525 + 1013904223) % CELLS;
    }
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    size_t count = rank == 0 ? 4 * PARTICLES_A_RANK : PARTICLES_A_RANK;

    glheap_phase("set-up");
    struct arena arena = {calloc(1, CELLS * sizeof(float) + count * sizeof(struct particle)), 0};
    if (!arena.memory)
        return MPI_Abort(MPI_COMM_WORLD, 1);
    float *grid = carve(&arena, CELLS * sizeof *grid, "grid");
    struct particle *particles = carve(&arena, count * sizeof *particles, "particles");
    for (size_t i = 0; i < count; i++)
        particles[i] = (struct particle){.cell = (unsigned)(i * 2654435761 % CELLS), .charge = 1};

    glheap_phase("solve");
    for (int step = 0; step < STEPS; step++)
        deposit(grid, particles, count);

    glheap_pause(); /* the ranks that finish early spin here */
    float total = 0;
    MPI_Reduce(grid, &total, 1, MPI_FLOAT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("charge in the first cell: %.0f\n", total);
    free(arena.memory);
    return MPI_Finalize();
}
