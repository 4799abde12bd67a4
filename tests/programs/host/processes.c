#include "scenario.h"

#include <sched.h>
#include <spawn.h>
#include <sys/syscall.h>

static volatile sig_atomic_t is_over;

static NOINLINE void allocate_at_depth(unsigned path)
{
    if (path <= 1) {
        USE(realloc(malloc(40), 0)); // NOLINT(clang-analyzer-optin.portability.UnixAPI): frees
    } else if (path % 2) {
        allocate_at_depth(path / 2);
        USE(1);
    } else {
        allocate_at_depth(path / 2);
        USE(2);
    }
}

static void *allocate_everywhere(void *unused)
{
    for (unsigned path = 0; !is_over; path++)
        allocate_at_depth(path % 4096);
    return unused;
}

SCENARIO(forks_while_others_allocate)
{
    pthread_t thread;
    pthread_create(&thread, NULL, allocate_everywhere, NULL);
    int good = 0;
    for (int round = 0; round < 40; round++) {
        churn(20);
        pid_t child = fork();
        if (child == 0)
            exit(in_thread(churn_thread, 20) ? 3 : 1);
        good += status_of(child) == 3 << 8;
    }
    is_over = 1;
    pthread_join(thread, NULL);
    SHOW(good);
}

SCENARIO(clones_without_fork_handlers)
{
    churn(1000);
    pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (child == 0)
        _exit((churn(400), 5));
    SHOW(status_of(child));
}

SCENARIO(becomes_a_daemon)
{
    churn(1000);
    if (fork() == 0 && setsid() > 0 && fork() == 0) {
        closefrom(3);
        SHOW(chdir("/"));
        churn(400);
        SHOW(dup(1));
    }
}

SCENARIO(spawns_in_every_way)
{
    char *words[] = {"sh", "-c", "exit 6", NULL};
    churn(1000);
    pid_t child;
    posix_spawnp(&child, "sh", NULL, NULL, words, environ);
    SHOW(status_of(child));
    SHOW(system("exit 7"));
    child = vfork();
    if (child == 0) {
        execvp("sh", words);
        _exit(1);
    }
    SHOW(status_of(child));
    SHOW(execl("/absent", "absent", NULL) * errno);
    churn(200);
}

SCENARIO(replaces_itself_again_and_again)
{
    char next[] = {(char)(arguments[2] ? arguments[2][0] + 1 : 'a'), '\0'};
    char *words[] = {arguments[0], arguments[1], next, NULL}, *mark[] = {"MARK=1", NULL};
    churn(200);
    SHOW(next[0] + (getenv("MARK") != NULL) * 1000);
    switch (next[0]) {
    case 'a':
        SHOW(execv(words[0], words));
        break;
    case 'b':
        SHOW(execl(words[0], words[0], words[1], next, NULL));
        break;
    case 'c':
        SHOW(execlp(words[0], words[0], words[1], next, NULL));
        break;
    case 'd':
        SHOW(execvpe(words[0], words, environ));
        break;
    case 'e':
        SHOW(execle(words[0], words[0], words[1], next, NULL, mark));
        break;
    default:
        break;
    }
}
