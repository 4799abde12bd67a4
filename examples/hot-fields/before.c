/* Pays interest every day for a year. The loop needs 16 bytes of each 256-byte account. */
#include <stdio.h>
#include <stdlib.h>

enum { ACCOUNTS = 500000, DAYS = 365 };

struct account {
    long number;
    double balance;
    char holder[64];
    char address[160];
    double daily_rate;
    long opened;
};

static void pay_interest(struct account *accounts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        accounts[i].balance += accounts[i].balance * accounts[i].daily_rate;
}

int main(void)
{
    struct account *accounts = calloc(ACCOUNTS, sizeof *accounts);
    for (long i = 0; i < ACCOUNTS; i++) {
        accounts[i].number = i;
        accounts[i].balance = 100 + i % 900;
        accounts[i].daily_rate = (1 + i % 5) / 36500.0;
    }
    for (int day = 0; day < DAYS; day++)
        pay_interest(accounts, ACCOUNTS);

    const struct account *last = &accounts[ACCOUNTS - 1];
    printf("account %ld holds %.2f\n", last->number, last->balance);
    free(accounts);
}
