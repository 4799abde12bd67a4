// Replaces itself 30 times through six exec functions, finally with an empty environment.
// A timer or pending profiling signal that survives exec kills an image with no handler yet.
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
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

int main(int argc, char **argv)
{
    int hop = argc > 1 ? atoi(argv[1]) : 0;
    char next[16], *args[] = {argv[0], next, NULL}, *empty[] = {NULL};
    const char *self = "/proc/self/exe";
    snprintf(next, sizeof next, "%d", hop + 1);
    dprintf(STDOUT_FILENO, "hop %d\n", hop);
    churn(hop == 30 ? 50000 : 5000);
    if (hop == 30)
        return 0;
    if (hop == 29)
        execve(self, args, empty);
    switch (hop % 6) {
    case 0:
        execv(self, args);
        break;
    case 1:
        execve(self, args, environ);
        break;
    case 2:
        execvp(self, args);
        break;
    case 3:
        execl(self, argv[0], next, NULL);
        break;
    case 4:
        execle(self, argv[0], next, NULL, environ);
        break;
    case 5:
        fexecve(open(self, O_RDONLY | O_CLOEXEC), args, environ);
        break;
    }
    perror("exec");
    return 1;
}
