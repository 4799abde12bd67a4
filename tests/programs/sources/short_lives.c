/* Data and frames that are gone long before the next tick. Of each pair of blocks that take turns
 * at one address only the first is used, so any sample of the second was resolved too late. */
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

#include "workload.h"

enum { WORDS = 64, STEPS = 20000 };

static sem_t given, done;
static long *volatile handed;

static NOINLINE void chase(const volatile long *words)
{
    for (long i = 0, at = 0; i < STEPS; i++)
        at = words[(at + i) % WORDS]; /* @chase */
}

static NOINLINE void idle(void)
{
    for (long i = 0; i < STEPS; i++)
        USE(i);
}

static NOINLINE void use_own(void)
{
    long *used = calloc(WORDS, sizeof *used); /* @used */
    chase(used);
    free(used);
    long *unused = calloc(WORDS, sizeof *unused); /* @unused */
    USE(unused);
    idle();
    free(unused);
}

static void *use_handed(void *unused)
{
    for (;;) {
        sem_wait(&given);
        chase(handed);
        sem_post(&done);
    }
    return unused;
}

static NOINLINE void hand_over(void)
{
    long *lent = calloc(WORDS, sizeof *lent); /* @lent */
    handed = lent;
    sem_post(&given);
    sem_wait(&done);
    free(lent);
    long *kept = calloc(WORDS, sizeof *kept); /* @kept */
    USE(kept);
    idle();
    free(kept);
}

/* Its frame is larger than the copy of the stack that comes with a sample. */
static NOINLINE void use_local(void)
{
    long local[4096];
    for (int i = 0; i < WORDS; i++)
        local[4096 - WORDS + i] = 0;
    chase(local + 4096 - WORDS);
    USE(local);
}

int main(int argc, char **argv)
{
    double seconds = argc > 1 ? strtod(argv[1], NULL) : 0.3;
    pthread_t thread;
    sem_init(&given, 0, 0);
    sem_init(&done, 0, 0);
    pthread_create(&thread, NULL, use_handed, NULL);
    SPEND (seconds)
        for (int i = 0; i < 20; i++)
            use_own();
    SPEND (seconds / 2)
        for (int i = 0; i < 20; i++)
            hand_over();
    SPEND (seconds)
        for (int i = 0; i < 20; i++) {
            use_local();
            idle();
        }
}
