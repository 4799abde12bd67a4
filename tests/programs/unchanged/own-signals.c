// Handles every signal a sampler might choose and sends each to itself ten times with a value.
// Breaks a sampler that swallows the program's signals or lets its own reach these handlers.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static volatile sig_atomic_t own[NSIG], foreign;

static void churn(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        void *volatile block = malloc(16 + i % 2000);
        for (volatile int j = 0; j < 1000; j++) {
        }
        free(block);
    }
}

static void count(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (info->si_code == SI_QUEUE && info->si_value.sival_int == number * 3)
        own[number]++;
    else
        foreign = 1;
}

int main(void)
{
    int numbers[NSIG] = {SIGPROF, SIGURG,    SIGIO,   SIGTRAP, SIGVTALRM, SIGWINCH,
                         SIGPWR,  SIGSTKFLT, SIGUSR1, SIGUSR2, SIGXCPU};
    int total = 11, exact = 0;
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        numbers[total++] = number;
    struct sigaction action = {.sa_sigaction = count, .sa_flags = SA_SIGINFO};
    for (int i = 0; i < total; i++)
        sigaction(numbers[i], &action, NULL);
    for (int i = 0; i < total * 10; i++) {
        int number = numbers[i % total];
        sigqueue(getpid(), number, (union sigval){.sival_int = number * 3});
        churn(300);
    }
    for (int i = 0; i < total; i++)
        exact += own[numbers[i]] == 10;
    printf("%d of %d signals arrived ten times, foreign ones %d\n", exact, total, foreign);
    return 0;
}
