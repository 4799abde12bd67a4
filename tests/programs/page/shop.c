/* A small program with something for every view: a wide struct, a list, a global and a heap that
 * grows and shrinks. The argument is the number of rounds. */
#include <stdio.h>
#include <stdlib.h>

enum { ORDERS = 20000, RATES = 4096, PRICE = 7919 };

struct order {
    char state; /* a hole follows */
    long price;
    char address[96];
    long quantity;
};

struct visit {
    struct visit *next;
    long page;
};

long rates[RATES];

/* Each load waits for the one before, so that a timer finds the orders costly on any machine. */
__attribute__((noinline)) static long takings(const struct order *orders)
{
    long total = 0;
    for (long i = 0, at = 0; i < ORDERS; i++) {
        at += orders[at].price; /* @hot */
        at -= at >= ORDERS ? ORDERS : 0;
        total += rates[i % RATES] + at;
    }
    return total;
}

__attribute__((noinline)) static long browse(void)
{
    struct visit *visits = NULL;
    for (int i = 0; i < ORDERS / 4; i++) {
        struct visit *visit = malloc(sizeof *visit); /* @visit */
        *visit = (struct visit){visits, i};
        visits = visit;
    }
    long pages = 0;
    for (struct visit *next; visits; visits = next) {
        next = visits->next;
        pages += visits->page;
        free(visits);
    }
    return pages;
}

int main(int argc, char **argv)
{
    struct order *orders = calloc(ORDERS, sizeof *orders); /* @orders */
    long total = browse();
    for (int i = 0; i < ORDERS; i++)
        orders[i].price = PRICE;
    for (long round = argc > 1 ? strtol(argv[1], NULL, 10) : 1; round > 0; round--) {
        rates[round % RATES] = round;
        total += takings(orders);
    }
    printf("%ld\n", total);
    free(orders);
    return 0;
}
