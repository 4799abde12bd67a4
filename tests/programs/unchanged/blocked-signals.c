// Blocks every signal and collects them with sigwait, sigtimedwait and signalfd.
// Breaks a sampler whose signals queue up and are handed to the program as if they were its own.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

static void churn(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        void *volatile block = malloc(16 + i % 2000);
        for (volatile int j = 0; j < 1000; j++) {
        }
        free(block);
    }
}

int main(void)
{
    sigset_t all, pending, mask;
    int number, waiting = 0, unblocked = 0;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);

    churn(30000);
    sigpending(&pending);
    sigprocmask(SIG_BLOCK, NULL, &mask);
    for (number = 1; number < NSIG; number++) {
        waiting += sigismember(&pending, number) == 1;
        unblocked += sigismember(&mask, number) == 0;
    }
    printf("%d pending, %d not blocked\n", waiting, unblocked);
    printf("sigtimedwait: %d\n", sigtimedwait(&all, NULL, &(struct timespec){0, 1000000}));

    churn(30000);
    kill(getpid(), SIGRTMAX);
    sigwait(&all, &number);
    printf("sigwait: %d\n", number);

    struct signalfd_siginfo info;
    int fd = signalfd(-1, &all, SFD_NONBLOCK);
    churn(30000);
    kill(getpid(), SIGTERM);
    for (int i = 0; i < 5 && read(fd, &info, sizeof info) > 0; i++)
        printf("signalfd: %u\n", info.ssi_signo);
    return 0;
}
