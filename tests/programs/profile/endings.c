/* Works for a while, and then ends or starts a child in the way that its argument names. */
#include <linux/seccomp.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void *volatile sink;

static void work(double seconds)
{
    for (clock_t start = clock(); clock() - start < seconds * CLOCKS_PER_SEC;)
        for (volatile int i = 0; i < 1000000; i++)
            continue;
}

static void leak(void)
{
    for (int i = 0; i < 100; i++)
        sink = malloc(1000);
}

int main(int count, char **words)
{
    const char *how = count > 1 ? words[1] : "";
    work(0.05);
    if (strcmp(how, "crash") == 0)
        abort();
    if (strcmp(how, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(how, "fail") == 0)
        return 3;
    if (strcmp(how, "leak") == 0)
        leak();
    if (strcmp(how, "exec") == 0)
        execl(words[0], words[0], NULL);
    if (strcmp(how, "seccomp") == 0) {
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
        syscall(SYS_exit, 0);
    }
    if (strcmp(how, "spawn") == 0)
        posix_spawn(&(pid_t){0}, words[0], NULL, NULL, (char *[]){words[0], "leak", NULL},
                    (char *[]){"OWN=1", NULL});
    if (strncmp(how, "child", 5) == 0 && fork() == 0) {
        work(0.1);
        if (strcmp(how, "child-killed") == 0)
            raise(SIGKILL);
        leak();
    }
    wait(NULL);
    return 0;
}
