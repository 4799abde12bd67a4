/* Calls of each kind, in known numbers. */
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>

#include "workload.h"

static jmp_buf escape;
static volatile long sink;
static volatile float ratio = 1;

static NOINLINE void leaf(void)
{
    __asm__ volatile(".rept 99\nnop\n.endr");
}

static NOINLINE void twice(void)
{
    leaf();
    leaf();
    sink = 1;
}

static NOINLINE void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    sink = depth;
}

static NOINLINE void landing(void)
{
    ratio = ratio * ratio;
}

static NOINLINE void jumps_on(void)
{
    sink = 2;
    landing();
}

static NOINLINE void leaves_early(void)
{
    longjmp(escape, 1);
}

static void handler(int number)
{
    sink = number;
}

int main(void)
{
    for (int i = 0; i < 500; i++) {
        twice();
        jumps_on();
        USE(sink = (long)malloc(16));
    }
    descend(999);
    for (volatile int i = 0; i < 30; i++)
        if (!setjmp(escape))
            leaves_early();
    signal(SIGUSR1, handler);
    for (int i = 0; i < 7; i++)
        raise(SIGUSR1);
    __asm__ volatile("mov $4000, %%ecx\n1: dec %%ecx\njnz 1b" : : : "rcx", "cc"); /* @loop */
    return 0;
}
