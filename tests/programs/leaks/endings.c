/* Loses 64 bytes, and then ends in the way that argv[1] names. */
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "leaky.h"

static APART void lose(size_t bytes)
{
    USE(calloc(1, bytes));
}

static void exit_in_handler(int number)
{
    void *volatile held = calloc(1, (size_t)number);
    _exit(held == NULL);
}

static void *outlive(void *first)
{
    pthread_join((pthread_t)first, NULL);
    return NULL;
}

static void *exit_soon(void *barrier)
{
    pthread_barrier_wait(barrier);
    _exit(0);
}

static void exit_twice(void)
{
    static pthread_barrier_t barrier;
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, exit_soon, &barrier);
    exit_soon(&barrier);
}

static void exit_in_coroutine(void)
{
    void *volatile held = calloc(1, 10);
    exit(held == NULL);
}

static void start_coroutine(void)
{
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = malloc(1 << 16), .ss_size = 1 << 16};
    makecontext(&context, exit_in_coroutine, 0);
    context.uc_stack.ss_sp = NULL;
    setcontext(&context);
}

static void forbid(unsigned number)
{
    struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}))
        abort();
    void *large = malloc(1 << 20);
    USE(large);
    free(large);
}

static void run_child(size_t lost_bytes, int signal_number)
{
    if (fork() == 0) {
        if (lost_bytes)
            lose(lost_bytes);
        scrub();
        raise(signal_number);
        exit(0);
    }
    wait(NULL);
}

#define WHEN(name) if (strcmp(argv[1], name) == 0)

int main(int argc, char **argv)
{
    if (argc < 2)
        return 1;
    lose(64);
    scrub();
    void *volatile held[32] = {calloc(1, 1000)}; /* lost once main is over */
    for (size_t i = 1; i < 32; i++)
        held[i] = held[0];
    pthread_t thread;
    WHEN("exit") exit(0);
    WHEN("_exit") _exit(0);
    WHEN("quick_exit") quick_exit(0);
    WHEN("two_exits") exit_twice();
    WHEN("coroutine") start_coroutine();
    WHEN("handler")
    {
        sigaction(SIGUSR1,
                  &(struct sigaction){.sa_handler = exit_in_handler, .sa_flags = SA_ONSTACK}, NULL);
        raise(SIGUSR1);
    }
    WHEN("pthread_exit")
    {
        pthread_create(&thread, NULL, outlive, (void *)pthread_self());
        pthread_exit(NULL);
    }
    WHEN("undumpable") prctl(PR_SET_DUMPABLE, 0);
    WHEN("kill") raise(SIGKILL);
    WHEN("exec") execv(argv[2], argv + 2);
    WHEN("filter") forbid(SYS_mincore);
    WHEN("strict_filter") forbid(SYS_getrusage);
    WHEN("harmless_filter") forbid(SYS_reboot);
    WHEN("no_descriptors") while (open("/dev/null", O_RDONLY) >= 0)
    {
    }
    WHEN("clean_child") run_child(0, 0);
    WHEN("leaking_child") run_child(5, 0);
    WHEN("killed_child") run_child(0, SIGKILL);
    return 0;
}
