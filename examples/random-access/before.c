/* Prices the sales of a day from a catalogue that is far larger than any cache. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { PRODUCTS = 1 << 26, SALES = 1 << 22, DAYS = 3 };

static double takings(const float *prices, const int *sales)
{
    double total = 0;
    for (size_t i = 0; i < SALES; i++) {
        double price = prices[sales[i]];
        total += price - log1p(price); /* less the discount */
    }
    return total;
}

int main(void)
{
    float *prices = malloc(PRODUCTS * sizeof *prices);
    int *sales = malloc(SALES * sizeof *sales);
    for (size_t i = 0; i < PRODUCTS; i++)
        prices[i] = 1 + i % 128;
    for (int day = 0; day < DAYS; day++) {
        for (size_t i = 0; i < SALES; i++)
            sales[i] = random() % PRODUCTS;
        printf("day %d: %.2f\n", day, takings(prices, sales));
    }
    free(sales);
    free(prices);
}
