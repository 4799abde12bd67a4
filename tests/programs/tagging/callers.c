/* Reaches one wrapper through frames of every shape, in turn, from two lines each. */
#include <alloca.h>
#include <signal.h>
#include <stdlib.h>

#include "workload.h"

static NOINLINE void *get(size_t bytes)
{
    void *block = malloc(bytes);
    USE(block);
    return block;
}

static NOINLINE void *through_alloca(size_t bytes, size_t room)
{
    USE(alloca(room));
    void *block = get(bytes);
    USE(block);
    return block;
}

static NOINLINE void *through_realigned(size_t bytes, size_t room)
{
    _Alignas(256) char aligned[256];
    USE(aligned);
    USE(alloca(room));
    void *block = through_alloca(bytes, 16);
    USE(block);
    return block;
}

static void on_signal(int number)
{
    char *in_handler = get((size_t)number); /* @handler */
    USE(in_handler);
}

static NOINLINE void interrupted(void)
{
    USE(raise(SIGUSR1));
}

int main(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
    for (size_t round = 0; round < 1000; round++) {
        size_t room = 16 + round / 100 % 3 * 160;
        USE(get(1));                     /* @a */
        USE(get(2));                     /* @b */
        USE(through_alloca(3, room));    /* @c */
        USE(through_alloca(4, room));    /* @d */
        USE(through_realigned(5, room)); /* @e */
        USE(through_realigned(6, room)); /* @f */
        interrupted();
    }
    return 0;
}
