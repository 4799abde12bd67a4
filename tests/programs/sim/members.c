/* One member of a heap array, and one of a global. */
#include <stdlib.h>

struct order {
    int quantity;
    double price;
};

volatile struct {
    struct order row[10];
} shelves[100];

int main(void)
{
    volatile struct order *orders = malloc(1000 * sizeof *orders);
    for (int i = 0; i < 10000; i++) {
        orders[i % 1000].price = i;
        shelves[i % 100].row[i % 7].quantity = i;
    }
    free((void *)orders);
}
