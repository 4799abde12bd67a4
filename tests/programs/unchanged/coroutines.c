// Switches between 16 makecontext coroutines that allocate on 8 KiB stacks with guard pages.
// Breaks a profiler that trusts the thread's stack bounds, or needs much stack of its own.
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { COUNT = 16, TURNS = 1000, STACK = 8192 };
static ucontext_t scheduler, tasks[COUNT];
static long total;

static void churn(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        void *volatile block = malloc(16 + i % 2000);
        for (volatile int j = 0; j < 1000; j++) {
        }
        free(block);
    }
}

static void task(int id)
{
    for (int turn = 0; turn < TURNS; turn++) {
        int *volatile kept = malloc(sizeof *kept);
        *kept = id;
        churn(5);
        swapcontext(&tasks[id], &scheduler);
        total += *kept;
        free(kept);
    }
}

static void create(int id)
{
    size_t page = getpagesize();
    char *area = mmap(NULL, STACK + 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(area + page, STACK, PROT_READ | PROT_WRITE);
    getcontext(&tasks[id]);
    tasks[id].uc_stack = (stack_t){.ss_sp = area + page, .ss_size = STACK};
    tasks[id].uc_link = &scheduler;
    makecontext(&tasks[id], (void (*)(void))task, 1, id);
}

int main(void)
{
    churn(1); // Lazy binding needs stack too.
    for (int id = 0; id < COUNT; id++)
        create(id);
    for (int step = 0; step < COUNT * (TURNS + 1); step++)
        swapcontext(&scheduler, &tasks[step % COUNT]);
    printf("total %ld\n", total);
    return 0;
}
