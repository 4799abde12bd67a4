/* Spends 0.6 s on one member of `orders` and 0.2 s on `prices`. */
#include <stdlib.h>

#include "workload.h"

enum { ORDERS = 1 << 18, PRICES = 1 << 22 };

struct address {
    int street;
    long amount;
};

struct order {
    char state;
    double weights[7];
    struct address ship;
    unsigned urgent : 1, paid : 1;
};

long prices[PRICES]; /* @prices */

static NOINLINE void sum_orders(const struct order *all, uint64_t *seed)
{
    long sum = 0;
    for (int i = 0; i < 10000; i++)
        sum += all[(xorshift(seed) + sum) % ORDERS].ship.amount; /* @sum_orders */
    USE(sum);
}

static NOINLINE void sum_prices(uint64_t *seed)
{
    long sum = 0;
    for (int i = 0; i < 10000; i++)
        sum += prices[(xorshift(seed) + sum) % PRICES]; /* @sum_prices */
    USE(sum);
}

static NOINLINE void trade(void)
{
    uint64_t seed = 1;
    struct order *orders = malloc(ORDERS * sizeof *orders); /* @orders */
    char *untouched = malloc(100);
    USE(untouched);
    for (int i = 0; i < ORDERS; i++)
        orders[i].ship.amount = i;
    for (int i = 0; i < PRICES; i++)
        prices[i] = i;
    SPEND (0.6)
        sum_orders(orders, &seed);
    SPEND (0.2)
        sum_prices(&seed);
    free(untouched);
    free(orders);
}

int main(void)
{
    trade();
    return 0;
}
