/* Threads, a fork, an exec that fails and one that works; and ways for a run to end badly. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"

static volatile long shared[8], after_exec[8];
static char *guarded;

static NOINLINE void fill(volatile long *words, int count)
{
    for (int i = 0; i < count; i++)
        words[i % 8] = i;
}

static void *work(void *block)
{
    fill(block, 1000);
    return NULL;
}

static int follow(const char *self)
{
    long *inherited = malloc(8 * sizeof *inherited); /* @inherited */
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, work, inherited);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    fill(shared, 100);
    if (fork() == 0) {
        fill(inherited, 500);
        execl("/no/such/program", "none", NULL);
        fill(shared, 20);
        execl(self, self, "again", NULL);
    }
    wait(NULL);
    fill(shared, 3);
    return 0;
}

static void allow_writing(int number)
{
    (void)number;
    // NOLINTNEXTLINE(bugprone-signal-handler): it is a plain system call on Linux
    mprotect(guarded, 4096, PROT_READ | PROT_WRITE);
}

/* As a garbage collector's write barrier does. The store is retried with the registers it had. */
static int resume_after_fault(void)
{
    guarded = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, allow_writing);
    long sum = 1;
    __asm__ volatile("add $2, %0\nmov %0, (%1)\nadd $4, %0" : "+&r"(sum) : "r"(guarded) : "memory");
    return sum == 7 && *guarded == 3 ? 0 : 1;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return follow(argv[0]);
    fill(after_exec, 77);
    if (strcmp(argv[1], "fault") == 0)
        return resume_after_fault();
    if (strcmp(argv[1], "avx512") == 0)
        __asm__ volatile("vpxord %zmm0, %zmm0, %zmm0");
    if (strcmp(argv[1], "forever") == 0) {
        puts("running");
        fflush(stdout);
        for (;;)
            fill(shared, 1000);
    }
    return 0;
}
