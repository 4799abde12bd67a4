/* Waits for a line, then works for as many CPU milliseconds in the way that its argument names. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

enum { COUNT = 1 << 18 };

struct account {
    long id, owner, balance, history[13];
};

struct bank {
    long opened;
    struct account *accounts;
};

struct bank bank;
static long ledger[16 * COUNT];
static long milliseconds;

static int has_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000 < milliseconds;
}

static unsigned long next(unsigned long *state)
{
    *state = *state * 6364136223846793005UL + 1;
    return *state >> 33;
}

static NOINLINE void *pay(void *unused)
{
    for (unsigned long state = 1; has_time();)
        for (int i = 0; i < 100000; i++)
            bank.accounts[next(&state) % COUNT].balance++;
    return unused;
}

static NOINLINE void post(long *entries)
{
    for (unsigned long state = 1; has_time();)
        for (int i = 0; i < 100000; i++)
            entries[next(&state) % (16UL * COUNT)]++;
}

static NOINLINE void post_locally(void)
{
    long drafts[2 * COUNT] = {0};
    for (unsigned long state = 1; has_time();)
        for (int i = 0; i < 100000; i++)
            ((volatile long *)drafts)[next(&state) % (2UL * COUNT)]++;
}

static NOINLINE void stamp(char *text)
{
    for (unsigned long state = 1; has_time();)
        for (int i = 0; i < 100000; i++)
            text[next(&state) % (128UL * COUNT)]++;
}

static NOINLINE void copy(void)
{
    static volatile size_t bytes = COUNT * sizeof(struct account);
    struct account *backup = malloc(bytes);
    while (has_time()) {
        memset(backup, 1, bytes);
        __asm__ volatile("" : : "r"(backup) : "memory");
    }
    free(backup);
}

int main(int argc, char **argv)
{
    bank.accounts = malloc(COUNT * sizeof *bank.accounts);
    memset(bank.accounts, 1, COUNT * sizeof *bank.accounts);
    char line[32];
    if (argc < 2 || puts("ready") < 0 || fflush(stdout) || !fgets(line, sizeof line, stdin))
        return 1;
    milliseconds = strtol(line, NULL, 10);
    if (!strcmp(argv[1], "thread")) {
        pthread_t thread;
        pthread_create(&thread, NULL, pay, NULL);
        pthread_join(thread, NULL);
    } else if (!strcmp(argv[1], "child")) {
        if (fork() == 0)
            pay(NULL);
        wait(NULL);
    } else if (!strcmp(argv[1], "global")) {
        post(ledger);
    } else if (!strcmp(argv[1], "local")) {
        post_locally();
    } else if (!strcmp(argv[1], "bytes")) {
        char *journal = calloc(128, COUNT);
        stamp(journal);
        free(journal);
    } else if (!strcmp(argv[1], "libc")) {
        copy();
    } else {
        pay(NULL);
    }
    if (argc > 2)
        execv(argv[2], argv + 2);
    return 0;
}
