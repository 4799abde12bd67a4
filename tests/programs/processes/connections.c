/* A server that starts a process for each connection.
 * Usage: connections fork|exec|killed COUNT MILLISECONDS [MILLISECONDS OF ONE MORE] */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"

/* The buffer is large enough to get the process a file, with or without a sample. */
static void serve(const char *milliseconds)
{
    enum { WORDS = 1 << 18 };
    volatile long *request = calloc(WORDS, sizeof *request);
    uint64_t state = 1;
    SPEND (atof(milliseconds) / 1000)
        for (int i = 0; i < 10000; i++)
            request[xorshift(&state) % WORDS]++;
    exit(0);
}

static void connect_to(char **argv, const char *milliseconds)
{
    pid_t child = fork();
    if (child == 0 && strcmp(argv[1], "exec") == 0)
        execl(argv[0], argv[0], "serve", milliseconds, NULL);
    if (child == 0)
        serve(milliseconds);
    waitpid(child, NULL, 0);
}

int main(int argc, char **argv)
{
    if (strcmp(argv[1], "serve") == 0)
        serve(argv[2]);
    for (int i = atoi(argv[2]); i > 0; i--)
        connect_to(argv, argv[3]);
    if (argc > 4)
        connect_to(argv, argv[4]);
    if (strcmp(argv[1], "killed") == 0)
        raise(SIGTERM);
    return 0;
}
