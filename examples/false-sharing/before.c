/* Two threads count the messages that they handle, in neighbouring members of one struct. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { MESSAGES = 40000000 };

static struct traffic {
    atomic_long received;
    atomic_long sent;
} traffic;

static void *receive_all(void *unused)
{
    for (long i = 0; i < MESSAGES; i++)
        atomic_fetch_add(&traffic.received, 1);
    return unused;
}

static void send_all(void)
{
    for (long i = 0; i < MESSAGES; i++)
        atomic_fetch_add(&traffic.sent, 1);
}

int main(void)
{
    pthread_t receiver;
    pthread_create(&receiver, NULL, receive_all, NULL);
    send_all();
    pthread_join(receiver, NULL);
    printf("%ld received, %ld sent\n", traffic.received, traffic.sent);
}
