// Starts three children and waits until none is left, counting SIGCHLD on the way.
// A profiler's writer or symboliser process shows up as a fourth child, or makes wait hang.
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t signals;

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
    signals += number == SIGCHLD;
}

int main(void)
{
    int status, children = 0, sum = 0;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = count, .sa_flags = SA_RESTART}, NULL);
    churn(50000);
    int none = waitpid(-1, &status, WNOHANG | __WALL) < 0 && errno == ECHILD;
    dprintf(STDOUT_FILENO, "no child at first %d, %d signals\n", none, signals);
    for (int i = 1; i <= 3; i++)
        if (fork() == 0) {
            churn(15000);
            exit(i);
        }
    for (; wait(&status) > 0; children++)
        sum += WEXITSTATUS(status);
    printf("%d children, status sum %d, errno %d\n", children, sum, errno);
    return 0;
}
