/* The two members that the daily loop needs have an array of their own. */
#include <stdio.h>
#include <stdlib.h>

enum { ACCOUNTS = 500000, DAYS = 365 };

struct account {
    long number;
    char holder[64];
    char address[160];
    long opened;
};

struct deposit {
    double balance;
    double daily_rate;
};

static void pay_interest(struct deposit *deposits, size_t count)
{
    for (size_t i = 0; i < count; i++)
        deposits[i].balance += deposits[i].balance * deposits[i].daily_rate;
}

int main(void)
{
    struct account *accounts = calloc(ACCOUNTS, sizeof *accounts);
    struct deposit *deposits = calloc(ACCOUNTS, sizeof *deposits);
    for (long i = 0; i < ACCOUNTS; i++) {
        accounts[i].number = i;
        deposits[i].balance = 100 + i % 900;
        deposits[i].daily_rate = (1 + i % 5) / 36500.0;
    }
    for (int day = 0; day < DAYS; day++)
        pay_interest(deposits, ACCOUNTS);

    size_t last = ACCOUNTS - 1;
    printf("account %ld holds %.2f\n", accounts[last].number, deposits[last].balance);
    free(deposits);
    free(accounts);
}
