/* Each marked line says what its block must be called, and a word of its type or "-". */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "workload.h"

struct cell {
    double mass, heat;
};

struct link {
    struct link *next;
    long key;
};

typedef struct {
    long count;
    struct cell *cells;
    int *order;
    float **rows;
} Grid;

static volatile size_t count = 1000;
static Grid world, spare;
double *totals;

static NOINLINE void *xmalloc(size_t bytes)
{
    void *block = malloc(bytes);
    if (!block)
        abort();
    return block;
}

static inline void *xcalloc(size_t bytes)
{
    return memset(xmalloc(bytes), 0, bytes);
}

static NOINLINE void *forwarded(size_t bytes)
{
    return malloc(bytes);
}

static NOINLINE void *with_header(size_t bytes)
{
    size_t *header = malloc(bytes + 2 * sizeof *header);
    *header = bytes;
    return header + 2;
}

static NOINLINE int xalign(size_t bytes, void **out)
{
    return posix_memalign(out, 64, bytes);
}

static NOINLINE struct link *new_link(void)
{
    return malloc(sizeof(struct link));
}

static NOINLINE void *new_handle(void)
{
    Grid *handle = malloc(sizeof *handle);
    handle->order = malloc(count * sizeof(int)); /* @ handle->order int */
    return handle;
}

static NOINLINE void fill_grid(Grid *grid)
{
    grid->cells = malloc(count * sizeof *grid->cells);
    grid->order = xmalloc(count * sizeof *grid->order);
    grid->rows = xcalloc(count * sizeof *grid->rows); /* @ grid->rows float */
    for (size_t i = 0; i < count; i++)
        grid->rows[i] = malloc(64); /* @ grid->rows[] float */
}

static NOINLINE void grow(Grid *list)
{
    int *grown = realloc(list->order, 2 * count * sizeof *grown);
    if (!grown)
        abort();
    list->order = grown;
}

static NOINLINE Grid make_grid(void)
{
    Grid made = {0};
    made.cells = malloc(count * sizeof *made.cells);
    made.order = malloc(count * sizeof *made.order);
    return made;
}

static NOINLINE void fill_spare(void)
{
    spare.cells = malloc(count); /* @ spare.cells cell */
}

static NOINLINE void drop(void)
{
    USE(malloc(count)); /* @ drop - */
}

static NOINLINE void store_through_cast(void)
{
    long *arena = malloc(count); /* @ arena long */
    USE(arena);
    *(void *volatile *)arena = malloc(count); /* @ store_through_cast - */
}

static void *routine(void *argument)
{
    long *answer = calloc(count, sizeof *answer); /* @ answer long */
    *answer = argument != NULL;
    return answer;
}

static NOINLINE void through_wrappers(void)
{
    struct cell *checked = xmalloc(count * sizeof *checked);     /* @ checked cell */
    short *zeroed = xcalloc(count * sizeof *zeroed);             /* @ zeroed short */
    float *passed = forwarded(count * sizeof *passed);           /* @ passed float */
    struct link *shifted = with_header(count * sizeof *shifted); /* @ shifted link */
    void *opaque = new_handle();                                 /* @ opaque Grid */
    double *lined = NULL, *wrapped = NULL;
    USE(posix_memalign((void **)&lined, 64, count)); /* @ lined double */
    USE(xalign(count, (void **)&wrapped));           /* @ wrapped double */
    USE(checked);
    USE(zeroed);
    USE(passed);
    USE(shifted);
    USE(opaque);
    USE(lined);
    USE(wrapped);
}

struct halves {
    int *low, *high;
};

/* It is returned in two registers, and the block is in the second. */
struct slice {
    int *shared, *items;
};

static NOINLINE struct slice new_slice(void)
{
    struct slice made = {world.order};
    made.items = malloc(count);
    return made;
}

/* Not every block goes to `empty`, nor to either half. */
struct solver {
    struct cell *empty, **clauses;
    size_t used;
};

static NOINLINE void add_clause(struct solver *solver, size_t length)
{
    struct cell *clause = malloc(count); /* @ solver->clauses[] cell */
    if (length == 1)
        solver->empty = clause;
    USE(solver);
    solver->clauses[solver->used++] = clause;
}

static NOINLINE void add_to_either(struct halves *halves, size_t is_low)
{
    int *half = malloc(count); /* @ half int */
    USE(half);
    if (is_low)
        halves->low = half;
    else
        halves->high = half;
}

struct timer {
    long when;
    struct timer *next, **previous;
};

static struct timer *timers;

static inline __attribute__((always_inline)) struct timer *new_timer(struct timer *next)
{
    struct timer *timer = xcalloc(sizeof *timer);
    if (next)
        next->previous = &timer->next;
    return timer;
}

static NOINLINE struct timer *timer_before(struct timer *next)
{
    return new_timer(next);
}

NOINLINE void relax(long a, long b, long c, long d, long e, Grid *grid, float *costs)
{
    USE(a + b + c + d + e);
    USE(grid);
    USE(costs);
}

static NOINLINE void look_alikes(void)
{
    Grid own = {0}, *grid = &own;
    float *costs = malloc(count); /* @ costs float */
    relax(count, count, count, count, count, grid, costs);
    static struct cell *table[4];
    struct solver *solver = calloc(1, sizeof *solver);
    solver->clauses = table;
    add_clause(solver, count);
    struct slice odd = new_slice();
    struct slice even = new_slice();
    USE(&odd);
    USE(&even);
    struct halves halves;
    timers = timer_before(timers); /* @ timers timer */
    add_to_either(&halves, count);
    add_to_either(&halves, count - 1000);
    USE(&halves);
}

/* Its address is never taken, so clang makes a symbol of each member. */
static struct {
    long visits;
    struct cell *cells;
} bank;

static NOINLINE void open_bank(void)
{
    bank.visits += (long)count;
    bank.cells = malloc(count); /* @ bank.cells cell */
}

int main(int argc, char **argv)
{
    int *left = malloc(count), *right = malloc(2 * count); /* @ left,right int */
    char *copy = strdup(argv[argc - 1]);                   /* @ copy char */
    long *mapped =
        mmap(NULL, 1 << 20, PROT_READ, MAP_PRIVATE | MAP_ANON, -1, 0); /* @ mapped long */
    totals = calloc(count, sizeof *totals);                            /* @ totals double */
    world.cells = calloc(count, sizeof *world.cells);                  /* @ world.cells cell */
    USE(left);
    USE(right);
    USE(copy);
    USE(mapped);
    fill_spare();
    drop();
    store_through_cast();
    USE(&spare);
    USE(&world);
    USE(new_link());                  /* @ main link */
    Grid first = make_grid(), second; /* @ first.cells,first.order - */
    fill_grid(&second);               /* @ second.cells cell */
    grow(&second);                    /* @ second.order int */
    USE(&first);
    through_wrappers();
    look_alikes();
    open_bank();
    USE(bank.visits);
    USE(bank.cells);
    pthread_t thread;
    pthread_create(&thread, NULL, routine, NULL);
    return pthread_join(thread, NULL);
}
