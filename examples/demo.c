/* Dust drifts in the wind and settles on a map. It uses its data less well than it could in
 * three ways; `make demo` shows them. */
#include <stdio.h>
#include <stdlib.h>

enum { PARTICLES = 400000, SIDE = 4000, STEPS = 100, STEPS_PER_STORM = 8 };

struct particle {
    long id;
    float x, y;
    char source[96];
    double composition[16];
    float speed;
    int born;
    double mass;
};

static int terrain[SIDE * SIDE];

static void drift(struct particle *particles, float wind)
{
    for (int i = 0; i < PARTICLES; i++) {
        struct particle *particle = &particles[i];
        particle->x += particle->speed * wind;
        if (particle->x >= SIDE)
            particle->x -= SIDE;
    }
}

static void locate(const struct particle *particles, int *cells)
{
    for (int i = 0; i < PARTICLES; i++)
        cells[i] = (int)particles[i].y * SIDE + (int)particles[i].x;
}

static double mean_height(const int *cells)
{
    double total = 0;
    for (int i = 0; i < PARTICLES; i++)
        total += terrain[cells[i]];
    return total / PARTICLES;
}

static void erode(void)
{
    for (int x = 0; x < SIDE; x++)
        for (int y = 1; y < SIDE; y++)
            terrain[y * SIDE + x] += (terrain[(y - 1) * SIDE + x] - terrain[y * SIDE + x]) / 8;
}

int main(void)
{
    struct particle *particles = calloc(PARTICLES, sizeof *particles);
    int *cells = malloc(sizeof *cells * PARTICLES);
    for (int i = 0; i < PARTICLES; i++)
        particles[i] = (struct particle){i, rand() % SIDE, rand() % SIDE, .speed = 1 + i % 3};
    for (int i = 0; i < SIDE * SIDE; i++)
        terrain[i] = i % 977;

    double height = 0;
    for (int step = 0; step < STEPS; step++) {
        drift(particles, step % 7);
        locate(particles, cells);
        height += mean_height(cells);
        if (step % STEPS_PER_STORM == 0)
            erode();
    }
    printf("the dust flew over ground %.2f m high on average\n", height / STEPS);
    free(cells);
    free(particles);
}
