#include "scenario.h"

#include <setjmp.h>

static volatile sig_atomic_t arrivals;

SCENARIO(setgid_reaches_every_thread)
{
    pthread_t thread;
    pthread_create(&thread, NULL, churn_thread, (void *)1000);
    int failures = 0;
    for (int round = 0; round < 20; round++)
        failures += (churn(20), setgid(getgid()) != 0);
    pthread_join(thread, NULL);
    SHOW(failures);
}

static void on_timer(union sigval unused)
{
    (void)unused;
    churn(5);
    __atomic_add_fetch(&arrivals, 1, __ATOMIC_RELAXED);
}

SCENARIO(timers_start_threads_of_libc)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_timer};
    timer_create(CLOCK_MONOTONIC, &event, &timer);
    timer_settime(timer, 0, &(struct itimerspec){{0, 2000000}, {0, 2000000}}, NULL);
    while (arrivals < 20)
        churn(1000);
    SHOW(timer_delete(timer));
}

static void count_arrival(int number)
{
    arrivals += number == SIGBUS;
}

static void touch_past_the_end(void)
{
    *(volatile char *)mmap(NULL, 4096, PROT_WRITE, MAP_SHARED, memfd_create("empty", 0), 0) = 1;
}

static void leave_with_7(int number)
{
    _exit(number);
}

SCENARIO(sigbus_is_the_programs)
{
    struct sigaction action;
    sigset_t all, now;
    churn(1000);
    SHOW((sigaction(SIGBUS, NULL, &action), action.sa_handler == SIG_DFL));
    SHOW(signal(SIGBUS, count_arrival) == SIG_DFL);
    SHOW((raise(SIGBUS), arrivals));
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    SHOW((sigprocmask(SIG_BLOCK, NULL, &now), sigismember(&now, SIGBUS)));
    SHOW((raise(SIGBUS), arrivals));
    sigprocmask(SIG_UNBLOCK, &all, NULL);
    SHOW(arrivals);
    handle(SIGBUS, count_arrival, SA_RESETHAND);
    SHOW((raise(SIGBUS), signal(SIGBUS, SIG_DFL) == SIG_DFL));
    for (int way = 0; way < 4; way++) {
        pid_t child = fork();
        if (child == 0) {
            signal(SIGBUS, way % 2 ? leave_with_7 : SIG_DFL);
            sigprocmask(way == 3 ? SIG_BLOCK : SIG_UNBLOCK, &all, NULL);
            way == 2 ? (void)raise(SIGBUS) : touch_past_the_end();
            _exit(0);
        }
        SHOW(status_of(child) & ~0x80);
    }
    sigprocmask(SIG_BLOCK, &all, NULL);
    execlp("env", "env", "-i", "grep", "SigBlk", "/proc/self/status", NULL);
}

static void *fault_or_tell(void *is_blocked)
{
    sigset_t now;
    SHOW((pthread_sigmask(SIG_BLOCK, NULL, &now), sigismember(&now, SIGBUS)));
    if (!is_blocked)
        touch_past_the_end();
    return NULL;
}

SCENARIO(a_thread_inherits_whether_sigbus_is_blocked)
{
    churn(1000);
    for (int way = 0; way < 4; way++) {
        int is_blocked = way % 2;
        pid_t child = fork();
        if (child == 0) {
            sigset_t mask;
            sigfillset(&mask);
            if (way >= 2)
                sigdelset(&mask, SIGSEGV);
            if (!is_blocked)
                sigdelset(&mask, SIGBUS);
            signal(SIGBUS, leave_with_7);
            sigprocmask(SIG_SETMASK, &mask, NULL);
            in_thread(fault_or_tell, is_blocked);
            _exit(0);
        }
        SHOW(status_of(child));
    }
}

static void block_all_for_a_moment(int number)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    sigprocmask(SIG_SETMASK, &before, NULL);
    count_arrival(number);
}

static void show_sigbus(void)
{
    sigset_t now;
    SHOW((sigprocmask(SIG_BLOCK, NULL, &now), sigismember(&now, SIGBUS)));
    SHOW((raise(SIGBUS), arrivals));
}

SCENARIO(sigbus_is_blocked_among_nearly_all_signals)
{
    static sigjmp_buf unblocked;
    sigset_t most, bus;
    sigfillset(&most), sigdelset(&most, SIGSEGV);
    sigemptyset(&bus), sigaddset(&bus, SIGBUS);
    churn(1000);
    signal(SIGBUS, block_all_for_a_moment);
    if (!sigsetjmp(unblocked, 1)) {
        sigprocmask(SIG_BLOCK, &most, NULL);
        block_all_for_a_moment(0);
        show_sigbus();
        siglongjmp(unblocked, 1);
    }
    show_sigbus();
    sigdelset(&most, SIGBUS);
    sigprocmask(SIG_BLOCK, &most, NULL);
    show_sigbus(), show_sigbus();
    sigprocmask(SIG_UNBLOCK, &most, NULL);
    sigaddset(&most, SIGBUS);
    sigprocmask(SIG_SETMASK, &most, NULL);
    show_sigbus();
    sigprocmask(SIG_UNBLOCK, &bus, NULL);
    show_sigbus(), show_sigbus();
    sigaddset(&most, SIGSEGV), sigdelset(&most, SIGBUS);
    sigprocmask(SIG_SETMASK, &most, NULL);
    show_sigbus(), show_sigbus();
    sigdelset(&most, SIGSEGV), sigaddset(&most, SIGBUS);
    sigprocmask(SIG_SETMASK, &bus, NULL);
    sigprocmask(SIG_SETMASK, &most, NULL);
    execlp("env", "env", "-i", "grep", "SigBlk", "/proc/self/status", NULL);
}

SCENARIO(an_ignored_sigbus_stays_ignored)
{
    signal(SIGBUS, SIG_IGN);
    churn(1000);
    SHOW(raise(SIGBUS));
    SHOW(system("kill -BUS $$")); // NOLINT(cert-env33-c): the shell is the point
    pid_t child = fork();
    if (child == 0)
        touch_past_the_end();
    SHOW(status_of(child) & ~0x80);
    SHOW(signal(SIGBUS, SIG_IGN) == SIG_IGN);
    execlp("env", "env", "-i", "sh", "-c", "kill -BUS $$; echo alive", NULL);
}
