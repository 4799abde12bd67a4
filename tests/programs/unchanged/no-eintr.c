// Alternates work with blocking calls that it never retries, next to a busy thread.
// A sampling signal that reaches a waiting thread makes these calls fail with EINTR.
#define _GNU_SOURCE
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define INTERRUPTED(call) (churn(200), (call) < 0 && errno == EINTR)

static atomic_int stop;

static void churn(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        void *volatile block = malloc(16 + i % 2000);
        for (volatile int j = 0; j < 1000; j++) {
        }
        free(block);
    }
}

static void *stay_busy(void *arg)
{
    while (!stop)
        churn(100);
    return arg;
}

int main(void)
{
    int failed[7] = {0}, pair[2], epoll = epoll_create1(0);
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    const struct timespec pause = {0, 500000};
    struct timespec until;
    struct epoll_event event;
    char data[8];
    sem_t never;
    pthread_t busy;
    sem_init(&never, 0, 0);
    socketpair(AF_UNIX, SOCK_STREAM, 0, pair);
    setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 500}, sizeof(struct timeval));
    for (int i = 0; i < 2000; i++)
        failed[0] += nanosleep(&(struct timespec){0, 50000}, NULL) != 0;
    pthread_create(&busy, NULL, stay_busy, NULL);
    for (int i = 0; i < 25; i++) {
        failed[0] += INTERRUPTED(nanosleep(&pause, NULL));
        failed[1] += INTERRUPTED(poll(NULL, 0, 1));
        failed[2] += INTERRUPTED(select(0, NULL, NULL, NULL, &(struct timeval){0, 500}));
        failed[3] += INTERRUPTED(epoll_wait(epoll, &event, 1, 1));
        failed[4] += INTERRUPTED(recv(pair[0], data, 1, 0));
        timerfd_settime(timer, 0, &(struct itimerspec){.it_value = pause}, NULL);
        failed[5] += INTERRUPTED(read(timer, data, 8));
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += until.tv_nsec < 999000000 ? 1000000 : 0;
        failed[6] += INTERRUPTED(sem_timedwait(&never, &until));
    }
    stop = 1;
    pthread_join(busy, NULL);
    printf("nanosleep %d, poll %d, select %d, epoll %d, recv %d, read %d, semaphore %d\n",
           failed[0], failed[1], failed[2], failed[3], failed[4], failed[5], failed[6]);
    return 0;
}
