// Profiles itself with one-shot SIGPROF, SIGVTALRM and SIGALRM timers and counts the signals.
// Breaks a sampler that takes over one of those timers or sends signals to the program's handler.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

static volatile sig_atomic_t received[NSIG];

static void churn(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        void *volatile block = malloc(16 + i % 2000);
        for (volatile int j = 0; j < 1000; j++) {
        }
        free(block);
    }
}

static void count(int number)
{
    received[number]++;
}

static void use_timer(const char *name, int timer, int number)
{
    struct itimerval before;
    getitimer(timer, &before);
    sigaction(number, &(struct sigaction){.sa_handler = count}, NULL);
    for (int shot = 1; shot <= 3; shot++) {
        setitimer(timer, &(struct itimerval){.it_value.tv_usec = 5000}, NULL);
        while (received[number] < shot)
            churn(100);
        churn(10000);
    }
    printf("%s: already running %d, %d signals\n", name, timerisset(&before.it_value),
           received[number]);
}

int main(void)
{
    use_timer("ITIMER_PROF", ITIMER_PROF, SIGPROF);
    use_timer("ITIMER_VIRTUAL", ITIMER_VIRTUAL, SIGVTALRM);
    use_timer("ITIMER_REAL", ITIMER_REAL, SIGALRM);
    return 0;
}
