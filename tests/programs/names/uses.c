/* Spends time on blocks whose receivers have no type, and on variables of each kind. */
#include <stdlib.h>

#include "workload.h"

struct account {
    long balance, visits;
};

struct sensor {
    int readings[2];
    double drift;
};

enum { COUNT = 256, BYTES = COUNT * 16 };
#define BUMP(place) __atomic_fetch_add(&(place), 1, __ATOMIC_RELAXED)

static __thread struct account mine[COUNT];
struct sensor sensors[COUNT]; /* @sensors */

static NOINLINE void visit(struct account *accounts)
{
    for (int round = 0; round < 100; round++)
        for (int i = 0; i < COUNT; i++)
            BUMP(accounts[i].visits);
}

static NOINLINE void sense(struct sensor *all)
{
    for (int round = 0; round < 100; round++)
        for (int i = 0; i < COUNT; i++)
            BUMP(all[i].readings[1]);
}

static NOINLINE void with_variables(void)
{
    static struct account lasting[COUNT];
    struct account ledger[COUNT] = {0};
    SPEND (0.1)
        visit(lasting);
    SPEND (0.1)
        visit(ledger);
    USE(ledger);
}

int main(void)
{
    void *untyped = calloc(1, BYTES);
    void *twofold = calloc(1, BYTES);
    struct sensor *misdeclared = calloc(1, BYTES);
    SPEND (0.1)
        visit(untyped);
    SPEND (0.1)
        visit(twofold);
    SPEND (0.1)
        sense(twofold);
    SPEND (0.1)
        visit((struct account *)misdeclared);
    SPEND (0.1)
        visit(mine);
    SPEND (0.1)
        sense(sensors);
    with_variables();
}
