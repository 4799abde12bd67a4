// Ends fresh copies of itself by _exit, quick_exit, abort and fatal signals, with output unflushed.
// Breaks a profiler whose crash or exit hook hangs, changes the wait status or flushes stdio.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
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

static void end(const char *how)
{
    printf("this text must never be flushed");
    churn(15000);
    if (strcmp(how, "_exit") == 0)
        _exit(11);
    if (strcmp(how, "quick_exit") == 0)
        quick_exit(12);
    if (strcmp(how, "abort") == 0)
        abort();
    if (strcmp(how, "trap") == 0)
        __builtin_trap();
    raise(atoi(how));
    _exit(1);
}

int main(int argc, char **argv)
{
    // The numbers are SIGSEGV, SIGPIPE, SIGTERM and SIGPROF.
    const char *ways[] = {"_exit", "quick_exit", "abort", "trap", "11", "13", "15", "27"};
    if (argc > 1)
        end(argv[1]);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (int i = 0; i < 8; i++) {
        int status;
        pid_t child = fork();
        if (child == 0)
            _exit(execl("/proc/self/exe", argv[0], ways[i], NULL));
        waitpid(child, &status, 0);
        dprintf(STDOUT_FILENO, "%s: %s %d\n", ways[i], WIFEXITED(status) ? "exit" : "signal",
                WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
    }
    abort();
}
