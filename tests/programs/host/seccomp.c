#include "scenario.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

/* The listed calls get one action, and all the others another. */
static void confine(const int *numbers, uint32_t listed, uint32_t others, unsigned flags)
{
    struct sock_filter steps[64] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0)};
    unsigned short count = 1;
    for (; *numbers >= 0; numbers++) {
        steps[count++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, *numbers, 0, 1);
        steps[count++] = (struct sock_filter)BPF_STMT(BPF_RET, listed);
    }
    steps[count++] = (struct sock_filter)BPF_STMT(BPF_RET, others);
    struct sock_fprog filter = {count, steps};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (flags ? syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filter)
              : prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
        exit(1);
}

#define CALLS(...) ((const int[]){__VA_ARGS__, -1})
#define FORBID(...) confine(CALLS(__VA_ARGS__), SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW, 0)

static void say_alive_and_leave(void)
{
    churn(600);
    syscall(SYS_exit, write(STDOUT_FILENO, "alive\n", 6) != 6);
}

SCENARIO(making_a_file_kills)
{
    churn(1000);
    FORBID(SYS_ftruncate, SYS_flock);
    pid_t child = fork();
    if (child == 0)
        _exit((churn(400), 4));
    SHOW(status_of(child));
}

SCENARIO(timers_kill_even_after_exec)
{
    churn(1000);
    FORBID(SYS_timer_create);
    SHOW(in_thread(churn_thread, 100));
    SHOW(system("exit 3"));
    execlp("echo", "echo", "replaced", NULL);
}

static volatile sig_atomic_t has_its_arena;

static void *churn_for_long(void *unused)
{
    churn(20);
    has_its_arena = 1;
    churn(100000);
    return unused;
}

SCENARIO(all_but_a_few_calls_kill_in_every_thread)
{
    churn(1000);
    pthread_t thread;
    pthread_create(&thread, NULL, churn_for_long, NULL);
    while (!has_its_arena)
        churn(20);
    confine(CALLS(SYS_write, SYS_brk, SYS_mprotect, SYS_exit_group), SECCOMP_RET_ALLOW,
            SECCOMP_RET_KILL_PROCESS, SECCOMP_FILTER_FLAG_TSYNC);
    churn(600);
    _exit(write(STDOUT_FILENO, "alive\n", 6) != 6);
}

SCENARIO(the_mode_is_strict)
{
    churn(1000);
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) != 0)
        SHOW(errno); /* a container's own filter rules it out */
    say_alive_and_leave();
}
