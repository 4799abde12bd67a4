/* Blocks that only threads hold, living and finished. argv[1] is plugin.c as a library. */
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "leaky.h"

enum { KEYS = 40 /* past those that a thread's control block holds itself */ };

static __thread void *volatile local;
static pthread_key_t keys[KEYS];
static void (*keep_in_plugin)(void *);
static sem_t ready;

static APART void fill_living(void)
{
    local = calloc(1, 110);                       /* @local */
    pthread_setspecific(keys[0], calloc(1, 120)); /* @key */
    void *late = calloc(1, 130);                  /* @late_key */
    pthread_setspecific(keys[KEYS - 1], late);
    keep_in_plugin(calloc(1, 140)); /* @plugin_local */
}

static APART void lose_deep_in_stack(void)
{
    void *volatile slots[8192];
    slots[0] = calloc(1, 150); /* @dead_frame */
    USE(slots);
}

static void *sleep_for_ever(void *argument)
{
    (void)argument;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    void *volatile held = calloc(1, 160); /* @on_stack */
    lose_deep_in_stack();
    fill_living();
    scrub();
    sem_post(&ready);
    pause();
    puts("woken");
    return held;
}

static void *spin(void *argument)
{
    void *held = calloc(1, 170); /* @in_register */
    scrub();
    sem_post(&ready);
    for (;;) {
        USE(held);
        sched_yield();
    }
    return argument;
}

static void *finish(void *argument)
{
    local = calloc(1, 180);         /* @dead_local */
    keep_in_plugin(calloc(1, 190)); /* @dead_plugin_local */
    void **freed = malloc(4000);
    freed[100] = calloc(1, 200); /* @in_arena */
    USE(freed);
    free(freed);
    return argument;
}

static APART void run_threads(void)
{
    pthread_t thread;
    void *argument = calloc(1, 210); /* @argument */
    pthread_create(&thread, NULL, sleep_for_ever, argument);
    pthread_create(&thread, NULL, spin, NULL);
    sem_wait(&ready);
    sem_wait(&ready);
    void *dead_argument = calloc(1, 220); /* @dead_argument */
    pthread_create(&thread, NULL, finish, dead_argument);
    pthread_join(thread, NULL);
    fill_living();
}

int main(int argc, char **argv)
{
    void *plugin = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!plugin)
        return 1;
    keep_in_plugin = (void (*)(void *))dlsym(plugin, "keep");
    for (int i = 0; i < KEYS; i++)
        pthread_key_create(&keys[i], NULL);
    sem_init(&ready, 0, 0);
    run_threads();
    scrub();
    return 0;
}
