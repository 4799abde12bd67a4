/* A small index, with every 32nd key, narrows each search to a few cache lines of the table. */
#include <stdio.h>
#include <stdlib.h>

enum { ACCOUNTS = 1 << 22, PAYMENTS = 1000000, GROUP = 32 };

struct account {
    long number, balance, limit, opened;
};

static long last_numbers[ACCOUNTS / GROUP];

static struct account *find(struct account *accounts, long number)
{
    size_t low = 0, high = ACCOUNTS / GROUP - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (last_numbers[middle] < number)
            low = middle + 1;
        else
            high = middle;
    }
    struct account *account = &accounts[low * GROUP];
    while (account->number < number)
        account++;
    return account;
}

int main(void)
{
    struct account *accounts = malloc(ACCOUNTS * sizeof *accounts);
    for (long i = 0; i < ACCOUNTS; i++)
        accounts[i] = (struct account){3 * i, i % 1000};
    for (long i = 0; i < ACCOUNTS / GROUP; i++)
        last_numbers[i] = accounts[i * GROUP + GROUP - 1].number;
    long total = 0;
    for (long i = 0; i < PAYMENTS; i++)
        total += find(accounts, random() % ACCOUNTS * 3)->balance;
    printf("%ld\n", total);
    free(accounts);
}
