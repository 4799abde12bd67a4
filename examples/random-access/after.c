/* Each price is asked for 16 sales ahead, and the catalogue lies in huge pages. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PRODUCTS = 1 << 26, SALES = 1 << 22, DAYS = 3, AHEAD = 16, HUGE_PAGE = 2 << 20 };

static double takings(const float *prices, const int *sales)
{
    double total = 0;
    for (size_t i = 0; i < SALES; i++) {
        if (i + AHEAD < SALES)
            __builtin_prefetch(&prices[sales[i + AHEAD]]);
        double price = prices[sales[i]];
        total += price - log1p(price); /* less the discount */
    }
    return total;
}

int main(void)
{
    float *prices = aligned_alloc(HUGE_PAGE, PRODUCTS * sizeof *prices);
    madvise(prices, PRODUCTS * sizeof *prices, MADV_HUGEPAGE);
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
