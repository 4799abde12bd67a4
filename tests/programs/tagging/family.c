/* Allocates known amounts in threads, children, a new image and plugins. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include "workload.h"

enum { THREADS = 40, BLOCKS = 5000 };

static void *handed[THREADS][BLOCKS];

static NOINLINE void work_on(volatile long *table, double seconds)
{
    SPEND (seconds)
        for (int i = 0; i < 10000; i++)
            __atomic_add_fetch(table, 1, __ATOMIC_SEQ_CST);
}

static void *produce(void *row)
{
    for (int i = 0; i < BLOCKS; i++)
        ((void **)row)[i] = malloc(48); /* @handed */
    return NULL;
}

static int consume(void *row)
{
    for (int i = 1; i < BLOCKS; i++)
        free(((void **)row)[i]);
    return 0;
}

static void threads(void)
{
    pthread_t producers[THREADS];
    thrd_t consumers[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&producers[i], NULL, produce, handed[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(producers[i], NULL);
    for (int i = 0; i < THREADS; i++)
        thrd_create(&consumers[i], consume, handed[i]);
    for (int i = 0; i < THREADS; i++)
        thrd_join(consumers[i], NULL);
}

static void children(char *self)
{
    long *inherited = calloc(10, sizeof *inherited); /* @inherited */
    for (int i = 0; i < 3; i++) {
        int is_child = i == 2 && fork() == 0;
        for (int round = 0; round < 20; round++)
            USE(malloc(10)); /* @both */
        if (is_child) {
            work_on(inherited, 0.3);
            free(inherited);
            execl(self, self, "replaced", NULL);
        }
    }
    wait(NULL);
}

static void plugins(void)
{
    for (int round = 0; round < 3000; round++) {
        void *plugin = dlopen(round % 2 ? "./second.so" : "./first.so", RTLD_NOW);
        ((void (*)(int))dlsym(plugin, "allocate"))(20);
        dlclose(plugin);
    }
}

static volatile int forks;

static void *fork_for_ever(void *unused)
{
    memset(handed, 1, sizeof handed);
    for (;; forks++) {
        if (fork() == 0)
            _exit(0);
        wait(NULL);
    }
    return unused;
}

#define TEN_TIMES(statement)                                                                       \
    statement statement statement statement statement statement statement statement statement      \
        statement

/* Each call is at an address that is new to the library. */
static void beside_forks(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, fork_for_ever, NULL);
    while (!forks)
        usleep(100);
    TEN_TIMES(TEN_TIMES(usleep(100); USE(malloc(1));)) /* @beside */
}

int main(int count, char **words)
{
    const char *what = count > 1 ? words[1] : "";
    if (strcmp(what, "threads") == 0)
        threads();
    else if (strcmp(what, "children") == 0)
        children(words[0]);
    else if (strcmp(what, "plugins") == 0)
        plugins();
    else if (strcmp(what, "forks") == 0)
        beside_forks();
    else
        work_on(calloc(7, sizeof(long)), 0.3); /* @replaced */
    return 0;
}
