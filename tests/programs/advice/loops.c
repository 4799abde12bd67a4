/* A loop of each shape, each on an object of its own. */
#include <stdlib.h>

#include "workload.h"

#define SECONDS_FOR(object) atof(getenv("SECONDS_" #object) ?: "0.12")
enum { COUNT = 1 << 15, TABLE = 1 << 21, ROWS = 900, COLUMNS = 1000 };

struct body {
    double position[3];
    char name[104];
    long charge;
    struct {
        float low, high;
    } range;
    char notes[104];
    double mass;
};

struct point {
    double x, y, z;
};

struct node {
    struct node *next;
    long key;
    char rest[48];
};

static struct body reserve[COUNT];
static int picks[COUNT];

static NOINLINE void scale(float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = values[i] * 0.5F + 1;
}

static NOINLINE void shift(struct point *points, int count)
{
    for (int i = 0; i < count; i++) {
        points[i].x += 1;
        points[i].y += 2;
        points[i].z += 3;
    }
}

static NOINLINE double moments(const struct body *bodies, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += bodies[i].position[2] * bodies[i].mass; /* @moments */
    return sum;
}

static NOINLINE long charges(void)
{
    long sum = 0;
    for (int i = 0; i < COUNT; i++)
        sum += reserve[i].charge;
    return sum;
}

static NOINLINE void widen(struct body *body)
{
    if (body->range.high < 1e30F)
        body->range.high += 1;
}

static NOINLINE void widen_all(struct body *bodies, int count)
{
    for (int i = 0; i < count; i++)
        if (bodies[i].charge == 0)
            widen(&bodies[i]);
}

static NOINLINE void push(struct body *bodies, int count)
{
    for (int i = 0; i < count; i++)
        for (int axis = 0; axis < 3; axis++)
            bodies[i].position[axis] += bodies[i].mass;
}

static NOINLINE long columns(const long (*grid)[COLUMNS])
{
    long sum = 0;
    for (int column = 0; column < COLUMNS; column++) {
        for (int row = 0; row < ROWS; row++)
            sum += grid[row][column];
        USE(sum);
    }
    return sum;
}

static NOINLINE long every(const long *values, size_t count, size_t step)
{
    long sum = 0;
    for (size_t i = 0; i < count; i += step)
        sum += values[i];
    return sum;
}

static NOINLINE long hashed(const long *table, uint64_t *state)
{
    long sum = 0;
    for (int i = 0; i < COUNT; i++)
        sum += table[xorshift(state) % TABLE];
    return sum;
}

static NOINLINE long gather(const long *table, const int *indexes, int count)
{
    long sum = 0;
    for (int i = 0; i < count; i++)
        sum += table[indexes[i]];
    return sum;
}

static NOINLINE long gather_picks(const long *table)
{
    long sum = 0;
    for (int i = 0; i < COUNT; i++)
        sum += table[picks[i]];
    return sum;
}

static NOINLINE long walk(const struct node *node)
{
    long sum = 0;
    for (int i = 0; i < COUNT; i++, node = node->next)
        sum += node->key;
    return sum;
}

static NOINLINE size_t filter(long *kept, const int *from, int count)
{
    size_t length = 0;
    for (int i = 0; i < count; i++)
        if (i % 8 || from[0])
            kept[16 * length++] = i;
    return length;
}

static void *touched(size_t bytes)
{
    volatile char *block = calloc(bytes, 1);
    for (size_t i = 0; i < bytes; i += 4096)
        block[i] = 0;
    return (void *)block;
}

int main(int argc, char **argv)
{
    (void)argv;
    float *streamed = touched(TABLE * sizeof *streamed);
    struct point *points = touched(TABLE / 4 * sizeof *points);
    struct body *weighed = touched(COUNT * sizeof *weighed);
    struct body *widened = touched(COUNT * sizeof *widened);
    struct body *pushed = touched(COUNT * sizeof *pushed);
    long(*grid)[COLUMNS] = touched(ROWS * sizeof *grid);
    long *stepped = touched(TABLE * sizeof *stepped);
    long *table = touched(TABLE * sizeof *table);
    long *gathered = touched(TABLE * sizeof *gathered);
    long *picked = touched(TABLE * sizeof *picked);
    long *filtered = touched(TABLE * sizeof *filtered);
    int *indexes = malloc(COUNT * sizeof *indexes); /* @indexes */
    struct node *nodes = touched(COUNT * sizeof *nodes);
    uint64_t state = 1;
    for (int i = 0; i < COUNT; i++) {
        picks[i] = indexes[i] = (int)(xorshift(&state) % TABLE);
        nodes[i].next = &nodes[(i * 5 + 12345) % COUNT];
        reserve[i].charge = argc;
    }

    SPEND (SECONDS_FOR(streamed))
        scale(streamed, TABLE / argc);
    SPEND (SECONDS_FOR(points))
        shift(points, TABLE / 4 / argc);
    SPEND (SECONDS_FOR(weighed))
        USE(moments(weighed, COUNT / argc) > 0);
    SPEND (SECONDS_FOR(reserve))
        USE(charges());
    SPEND (SECONDS_FOR(widened))
        widen_all(widened, COUNT / argc);
    SPEND (SECONDS_FOR(pushed))
        push(pushed, COUNT / argc);
    SPEND (SECONDS_FOR(grid))
        USE(columns(grid));
    SPEND (SECONDS_FOR(stepped))
        USE(every(stepped, TABLE, 41 * argc));
    SPEND (SECONDS_FOR(table))
        USE(hashed(table, &state));
    SPEND (SECONDS_FOR(gathered))
        USE(gather(gathered, indexes, COUNT / argc));
    SPEND (SECONDS_FOR(picked))
        USE(gather_picks(picked));
    SPEND (SECONDS_FOR(nodes))
        USE(walk(nodes));
    SPEND (SECONDS_FOR(filtered))
        USE(filter(filtered, indexes, TABLE / 16 / argc));
}
