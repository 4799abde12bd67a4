/* Dust drifts in the wind and settles on a map. Three of its arrays are used less well than they
 * could be; `make demo` shows which, and docs/tutorial.md mends one. */
#include <stdio.h>
#include <stdlib.h>

enum { PARTICLES = 400000, SIDE = 3000, STEPS = 120, STEPS_PER_SURVEY = 12 };

struct particle {
    long id;
    float x, y;
    char source[96];
    double composition[16];
    float speed;
    int born;
    double mass;
};

static float wind[1024];

static void drift(struct particle *particles, int step)
{
    for (int i = 0; i < PARTICLES; i++) {
        struct particle *particle = &particles[i];
        particle->x += particle->speed * wind[(i + step) % 1024];
        if (particle->x >= SIDE)
            particle->x -= SIDE;
    }
}

static void locate(const struct particle *particles, int *cells)
{
    for (int i = 0; i < PARTICLES; i++)
        cells[i] = (int)particles[i].y * SIDE + (int)particles[i].x;
}

static double mean_height(const double *terrain, const int *cells)
{
    double total = 0;
    for (int i = 0; i < PARTICLES; i++)
        total += terrain[cells[i]];
    return total / PARTICLES;
}

static void erode(double *terrain)
{
    for (int x = 0; x < SIDE; x++)
        for (int y = 1; y < SIDE; y++)
            terrain[y * SIDE + x] += 0.1 * (terrain[(y - 1) * SIDE + x] - terrain[y * SIDE + x]);
}

int main(void)
{
    struct particle *particles = calloc(PARTICLES, sizeof *particles);
    double *terrain = malloc(sizeof *terrain * SIDE * SIDE);
    int *cells = malloc(sizeof *cells * PARTICLES);
    for (int i = 0; i < PARTICLES; i++)
        particles[i] = (struct particle){i, rand() % SIDE, rand() % SIDE, .speed = 1 + i % 3};
    for (int i = 0; i < SIDE * SIDE; i++)
        terrain[i] = i % 977;
    for (int i = 0; i < 1024; i++)
        wind[i] = i % 7;

    double height = 0;
    for (int step = 0; step < STEPS; step++) {
        drift(particles, step);
        locate(particles, cells);
        height += mean_height(terrain, cells);
        if (step % STEPS_PER_SURVEY == 0)
            erode(terrain);
    }
    printf("the dust flew over ground %.2f m high on average\n", height / STEPS);
    free(cells);
    free(terrain);
    free(particles);
}
