// Starts children with vfork, posix_spawn, system and popen, working in between.
// Breaks a profiler whose exec or _exit hook changes the parent's memory from a vfork child.
#define _GNU_SOURCE
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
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

static int status_of(pid_t child)
{
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

static int vfork_and_run(const char *path, char **args)
{
    pid_t child = vfork();
    if (child == 0) {
        execv(path, args);
        _exit(99);
    }
    return status_of(child);
}

int main(void)
{
    char *args[] = {"sh", "-c", "exit 4", NULL};
    for (int i = 0; i < 8; i++) {
        char line[32] = "";
        pid_t child;
        printf("vfork %#x, ", vfork_and_run("/bin/sh", args));
        churn(4000);
        printf("failed exec %#x, ", vfork_and_run("./missing", args));
        churn(4000);
        printf("spawn %#x, ",
               posix_spawn(&child, "/bin/sh", NULL, NULL, args, environ) ? -1 : status_of(child));
        churn(4000);
        printf("system %#x, ", system("exec sh -c 'exit 5'"));
        FILE *pipe = popen("echo piped | cat", "r");
        churn(4000);
        fscanf(pipe, "%31s", line);
        printf("popen %s %#x\n", line, pclose(pipe));
    }
    return 0;
}
