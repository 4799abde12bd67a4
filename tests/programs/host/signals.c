#include "scenario.h"

#include <poll.h>
#include <setjmp.h>
#include <sys/time.h>

static volatile sig_atomic_t arrivals[NSIG];

static void note(int number)
{
    arrivals[number]++;
}

SCENARIO(every_signal_is_the_programs)
{
    for (int number = 1; number < NSIG; number++)
        handle(number, note, 0);
    churn(1000);
    int strangers = 0;
    for (int number = 1; number < NSIG; number++)
        strangers += arrivals[number];
    SHOW(strangers);
    SHOW(raise(SIGPROF) + arrivals[SIGPROF]);
}

SCENARIO(actions_are_reset)
{
    for (int number = 1; number < NSIG; number++)
        handle(number, SIG_DFL, 0);
    churn(1000);
    struct itimerval timer;
    SHOW(getitimer(ITIMER_PROF, &timer) + timer.it_interval.tv_usec);
}

SCENARIO(nothing_is_pending_when_all_is_blocked)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    churn(1000);
    SHOW(sigtimedwait(&all, NULL, &(struct timespec){0}));
}

SCENARIO(waits_are_not_interrupted)
{
    int interrupted = 0;
    for (int round = 0; round < 100; round++) {
        churn(10);
        interrupted += poll(NULL, 0, 1) != 0;
        interrupted += usleep(100) != 0;
    }
    SHOW(interrupted);
}

SCENARIO(errno_is_kept)
{
    SHOW(errno);
    int changed = 0;
    for (int round = 0; round < 1000; round++) {
        *(volatile int *)&errno = ELOOP;
        churn(1);
        munmap(mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
        changed += *(volatile int *)&errno != ELOOP;
    }
    SHOW(changed);
}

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
    __atomic_add_fetch(&arrivals[0], 1, __ATOMIC_RELAXED);
}

SCENARIO(timers_start_threads_of_libc)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_timer};
    timer_create(CLOCK_MONOTONIC, &event, &timer);
    timer_settime(timer, 0, &(struct itimerspec){{0, 2000000}, {0, 2000000}}, NULL);
    while (arrivals[0] < 20)
        churn(1000);
    SHOW(timer_delete(timer));
}

SCENARIO(deaths_keep_their_status)
{
    const int numbers[] = {SIGSEGV, SIGABRT, SIGTERM, SIGPROF};
    churn(600);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        pid_t child = fork();
        if (child == 0) {
            printf("never flushed");
            churn(200);
            raise(numbers[i]);
        }
        SHOW(WTERMSIG(status_of(child)));
    }
}
