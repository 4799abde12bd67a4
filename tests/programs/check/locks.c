/* glheap check --races
 * Races on a global and on a local, and two locks that are taken in both orders. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

struct account {
    pthread_mutex_t lock;
    long balance;
};

struct account accounts[2] = {{PTHREAD_MUTEX_INITIALIZER}, {PTHREAD_MUTEX_INITIALIZER}};
static int done[2];

static void *transfer(void *tally)
{
    pthread_mutex_lock(&accounts[0].lock);
    pthread_mutex_lock(&accounts[1].lock);
    accounts[1].balance = 5;
    pthread_mutex_unlock(&accounts[1].lock);
    pthread_mutex_unlock(&accounts[0].lock);
    *(int *)tally = 1;
    puts("sent");
    return (void *)write(done[1], "", 1); /* Helgrind does not know that a pipe orders */
}

int main(void)
{
    volatile int tally = 0;
    char byte;
    pthread_t thread;
    if (pipe(done) || pthread_create(&thread, NULL, transfer, (void *)&tally) ||
        read(done[0], &byte, 1) != 1)
        return 3;
    puts("received");
    *(volatile long *)&accounts[1].balance = 7; /* error: race accounts balance */
    tally = 2;                                  /* error: race tally */
    pthread_join(thread, NULL);
    pthread_mutex_lock(&accounts[1].lock);
    pthread_mutex_lock(&accounts[0].lock); /* error: lock-order accounts lock */
    pthread_mutex_unlock(&accounts[0].lock);
    pthread_mutex_unlock(&accounts[1].lock);
}
