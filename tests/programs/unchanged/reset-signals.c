// Lists the handlers it starts with, then resets every signal to its default, as supervisors do.
// A sampler whose handler is removed kills the program with its next signal.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static void churn(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        void *volatile block = malloc(16 + i % 2000);
        for (volatile int j = 0; j < 1000; j++) {
        }
        free(block);
    }
}

static void list_handlers(const char *when)
{
    printf("%s:", when);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL)
            printf(" %d %s", number, action.sa_handler == SIG_IGN ? "ignored" : "handled");
    }
    puts(" end");
    fflush(stdout);
}

int main(void)
{
    list_handlers("at the start");
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    churn(50000);
    list_handlers("after signal");
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    churn(50000);
    list_handlers("after sigaction");
    return 0;
}
