// Runs a slow handler on its own small alternate stack, then removes that stack and unmaps it.
// Breaks a sampler that nests deep frames there, or replaces the stack, or shows its own.
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static stack_t mine;
static volatile sig_atomic_t on_mine;

static void churn(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        void *volatile block = malloc(16 + i % 2000);
        for (volatile int j = 0; j < 1000; j++) {
        }
        free(block);
    }
}

static void handler(int number)
{
    char here = number;
    on_mine += (size_t)(&here - (char *)mine.ss_sp) < mine.ss_size;
    for (volatile int i = 0; i < 5000000; i++) {
    }
}

static void report(const char *when)
{
    stack_t now;
    sigaltstack(NULL, &now);
    printf("%s: %s\n", when,
           now.ss_flags & SS_DISABLE ? "none"
           : now.ss_sp == mine.ss_sp ? "mine"
                                     : "foreign");
}

int main(void)
{
    size_t page = getpagesize(), size = 2 * sysconf(_SC_MINSIGSTKSZ) + 2048; // Two signals deep.
    char *area = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    mprotect(area, page, PROT_NONE);
    report("at the start");
    mine = (stack_t){.ss_sp = area + page, .ss_size = size};
    sigaltstack(&mine, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    for (int i = 0; i < 20; i++) {
        raise(SIGUSR1);
        churn(2000);
    }
    report("installed");
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    munmap(area, page + size);
    churn(30000);
    report("removed");
    printf("%d handlers ran on it\n", on_mine);
    return 0;
}
