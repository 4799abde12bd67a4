/* Exits while threads allocate, move pointers, unmap memory and start more threads. None loses a
 * block. With an argument, one of them cannot be signalled. */
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "leaky.h"

static sem_t ready;

static void *regrow(void *argument)
{
    void **table = calloc(100, sizeof *table);
    for (int i = 0; i < 100; i++)
        table[i] = malloc(24);
    sem_post(&ready);
    for (size_t turn = 0;; turn++) {
        table = realloc(table, 800 + turn % 2 * 1000000);
        free(table[turn % 100]);
        table[turn % 100] = malloc(24);
        USE(table);
    }
    return argument;
}

static void *reverse(void *argument)
{
    void **head = NULL;
    for (int i = 0; i < 1000; i++) {
        void **node = malloc(16);
        *node = head;
        head = node;
    }
    sem_post(&ready);
    for (;;) {
        void **done = NULL;
        while (head) {
            void **next = *head;
            *head = done;
            done = head;
            head = next;
        }
        head = done;
        USE(head);
    }
    return argument;
}

static void *release(void *block)
{
    free(block);
    return NULL;
}

static void *spawn(void *argument)
{
    sem_post(&ready);
    for (pthread_t thread;;)
        if (pthread_create(&thread, NULL, release, malloc(48)) == 0)
            pthread_join(thread, NULL);
    return argument;
}

static void *remap(void *is_deaf)
{
    void *volatile held = malloc(32);
    USE(held);
    uint64_t mask = is_deaf ? UINT64_MAX : 0;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &mask, NULL, sizeof mask);
    sem_post(&ready);
    for (;;)
        munmap(mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0),
               1 << 20);
    return held;
}

static void *doze(void *argument)
{
    sem_post(&ready);
    nanosleep(&(struct timespec){1000}, NULL);
    abort();
    return argument;
}

/* The last flush is slow, which gives a thread that was woken the time to show it. */
static ssize_t write_slowly(void *cookie, const char *text, size_t bytes)
{
    (void)cookie;
    usleep(50000);
    return write(1, text, bytes);
}

int main(int argc, char **argv)
{
    void *(*const routines[])(void *) = {regrow, regrow, reverse, spawn, remap, doze};
    /* So that realloc works within the heap, and spends its time giving memory back. */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TOP_PAD, 0);
    sem_init(&ready, 0, 0);
    for (size_t i = 0; i < sizeof routines / sizeof *routines; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, routines[i], argc > 1 ? argv : NULL);
        sem_wait(&ready);
    }
    fputs("done\n", fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_slowly}));
    usleep(20000);
    return 0;
}
