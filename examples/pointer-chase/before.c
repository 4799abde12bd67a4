/* Totals the orders in a queue. Each is a block of its own, and was queued by its priority, so
 * neighbours in the queue are far apart in memory. */
#include <stdio.h>
#include <stdlib.h>

enum { ORDERS = 3000000, PRIORITIES = 1 << 20, AUDITS = 4 };

struct order {
    struct order *next;
    long quantity, price;
};

static struct order *queues[PRIORITIES];

static struct order *take_orders(void)
{
    for (long i = 0; i < ORDERS; i++) {
        struct order **queue = &queues[random() % PRIORITIES];
        struct order *order = malloc(sizeof *order);
        *order = (struct order){*queue, 1 + i % 9, 100 + i % 50};
        *queue = order;
    }
    struct order *first = NULL;
    for (size_t priority = 0; priority < PRIORITIES; priority++) {
        for (struct order *order = queues[priority], *next; order; order = next) {
            next = order->next;
            order->next = first;
            first = order;
        }
    }
    return first;
}

static long value_above(const struct order *first, long price)
{
    long value = 0;
    for (const struct order *order = first; order; order = order->next)
        if (order->price > price)
            value += order->quantity * order->price;
    return value;
}

int main(void)
{
    const struct order *first = take_orders();
    for (long audit = 0; audit < AUDITS; audit++)
        printf("above %ld: %ld\n", 90 + audit, value_above(first, 90 + audit));
}
