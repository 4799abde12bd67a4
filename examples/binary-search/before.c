/* Looks up the accounts of random payments in a sorted table that is far larger than the caches. */
#include <stdio.h>
#include <stdlib.h>

enum { ACCOUNTS = 1 << 22, PAYMENTS = 1000000 };

struct account {
    long number, balance, limit, opened;
};

static struct account *find(struct account *accounts, long number)
{
    size_t low = 0, high = ACCOUNTS - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (accounts[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return &accounts[low];
}

int main(void)
{
    struct account *accounts = malloc(ACCOUNTS * sizeof *accounts);
    for (long i = 0; i < ACCOUNTS; i++)
        accounts[i] = (struct account){3 * i, i % 1000};
    long total = 0;
    for (long i = 0; i < PAYMENTS; i++)
        total += find(accounts, random() % ACCOUNTS * 3)->balance;
    printf("%ld\n", total);
    free(accounts);
}
