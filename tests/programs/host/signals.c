#include "scenario.h"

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
