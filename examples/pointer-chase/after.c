/* The orders lie in one array, in the order of the queue. */
#include <stdio.h>
#include <stdlib.h>

enum { ORDERS = 3000000, PRIORITIES = 1 << 20, AUDITS = 4 };

struct order {
    long quantity, price;
};

static int priorities[ORDERS], places[PRIORITIES];

static struct order *take_orders(void)
{
    for (long i = 0; i < ORDERS; i++) {
        priorities[i] = random() % PRIORITIES;
        places[priorities[i]]++;
    }
    for (size_t priority = 1; priority < PRIORITIES; priority++)
        places[priority] += places[priority - 1];
    struct order *orders = malloc(ORDERS * sizeof *orders);
    for (long i = 0; i < ORDERS; i++)
        orders[--places[priorities[i]]] = (struct order){1 + i % 9, 100 + i % 50};
    return orders;
}

static long value_above(const struct order *orders, long price)
{
    long value = 0;
    for (const struct order *order = orders; order < orders + ORDERS; order++)
        if (order->price > price)
            value += order->quantity * order->price;
    return value;
}

int main(void)
{
    struct order *orders = take_orders();
    for (long audit = 0; audit < AUDITS; audit++)
        printf("above %ld: %ld\n", 90 + audit, value_above(orders, 90 + audit));
    free(orders);
}
