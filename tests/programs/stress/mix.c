/* mix SEED STEPS PLUGIN...: a random mix of threads, fibers, children, plugins, signals and limits.
 * It prints what each marked site allocated, which depends on the seed alone. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <alloca.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "workload.h"

enum site { SMALL, LARGE, ZEROED, GROWN, ALIGNED, MAPPED, IN_CHILD, IN_PLUGIN, SITES };
static const char *const marks[SITES] = {"small",   "large",  "zeroed", "grown",
                                         "aligned", "mapped", "child",  "plugin"};
enum { MAILBOXES = 256, CHILD_BYTES = 1 << 20, MOST_THREADS = 12 };

struct worker {
    uint64_t random;
    int steps, nesting;
    ucontext_t *home, *fiber;
};

static _Atomic uint64_t counts[SITES], bytes[SITES];
static void *_Atomic mailboxes[MAILBOXES];
static char **arguments;
static int plugins;
static __thread struct worker *self;

#define CHECK(condition) ((condition) ? (void)0 : (dprintf(2, "line %d\n", __LINE__), abort()))

static uint64_t below(uint64_t limit)
{
    return (xorshift(&self->random) >> 16) % limit;
}

static void count(enum site site, size_t size)
{
    counts[site]++;
    bytes[site] += size;
}

/* Any thread may come to free it. A block starts with its own address, to show damage. */
static NOINLINE void post(void *block, enum site site, size_t size)
{
    CHECK(block);
    count(site, size);
    *(void **)block = block;
    void *old = __atomic_exchange_n((void **)&mailboxes[below(MAILBOXES)], block, __ATOMIC_ACQ_REL);
    CHECK(!old || *(void **)old == old);
    free(old);
}

static NOINLINE void allocate(void)
{
    size_t size = 8 + below(500), large = 512 + below(below(50) ? 5000 : 3 << 20);
    void *block;
    switch (below(8)) {
    case 0:
        post(malloc(large), LARGE, large); /* @large */
        break;
    case 1:
        post(calloc(size, 1), ZEROED, size); /* @zeroed */
        break;
    case 2:
        block = strdup("a first block");
        post(realloc(block, size), GROWN, size); /* @grown */
        break;
    case 3:
        post(aligned_alloc(64, size * 64), ALIGNED, size * 64); /* @aligned */
        break;
    default:
        post(malloc(size), SMALL, size); /* @small */
    }
    USE(size);
}

static NOINLINE void descend(uint64_t depth)
{
    char *room = alloca(16 + below(3) * 700);
    USE(room);
    if (depth)
        descend(depth - 1);
    else
        for (uint64_t left = below(40); left > 0; left--)
            allocate();
    USE(room);
}

static NOINLINE void map_and_cut(void)
{
    size_t page = (size_t)getpagesize(), size = (2 + below(40)) * page;
    char *area = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); /* @mapped */
    CHECK(area != MAP_FAILED && munmap(area + page, size - page) == 0 && munmap(area, page) == 0);
    count(MAPPED, size);
}

static void step(void);

static void switch_home(int number)
{
    volatile int kept = number;
    swapcontext(self->fiber, self->home);
    CHECK(kept == number);
}

static void on_fiber(void)
{
    descend(below(6));
    if (below(2))
        raise(SIGUSR2);
    descend(below(6));
    self->fiber = NULL;
}

/* The fiber may be suspended inside a signal handler while other work goes on. */
static void run_fiber(void)
{
    size_t size = (16 + below(100)) * 4096;
    void *stack = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(stack != MAP_FAILED);
    ucontext_t home, fiber;
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    fiber.uc_link = self->home = &home;
    makecontext(self->fiber = &fiber, on_fiber, 0);
    while (swapcontext(&home, &fiber) == 0 && self->fiber) {
        descend(below(20));
        raise(SIGUSR1);
    }
    self->home = self->fiber = NULL;
    munmap(stack, size);
}

static void allocate_in_handler(int number)
{
    descend((uint64_t)number % 4); /* raised by the thread itself, and so outside malloc */
}

static NOINLINE _Noreturn void be_child(void)
{
    void *block = malloc(CHILD_BYTES); /* @child */
    USE(block);
    _exit(!block);
}

static void run_child(void)
{
    char *const words[] = {arguments[0], NULL};
    uint64_t way = below(4);
    pid_t child = 0;
    if (way == 0)
        CHECK(posix_spawn(&child, words[0], NULL, NULL, words, environ) == 0);
    else if ((child = fork()) == 0) {
        if (way > 1)
            execv(way == 2 ? words[0] : "/absent", words);
        be_child();
    }
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    count(IN_CHILD, CHILD_BYTES);
}

static void run_plugin(void)
{
    void *plugin = dlopen(arguments[3 + below((uint64_t)plugins)], RTLD_NOW);
    CHECK(plugin);
    size_t size = 1 + below(2000);
    ((void (*)(size_t))dlsym(plugin, "serve"))(size);
    count(IN_PLUGIN, size);
    dlclose(plugin);
}

static void *work(void *worker)
{
    self = worker;
    sigset_t mask;
    sigfillset(&mask);
    sigdelset(&mask, SIGUSR1);
    sigdelset(&mask, SIGUSR2);
    if (below(2))
        pthread_sigmask(SIG_BLOCK, &mask, NULL);
    while (self->steps-- > 0)
        step();
    return NULL;
}

static void run_threads(uint64_t number, int steps)
{
    pthread_t threads[MOST_THREADS];
    struct worker workers[MOST_THREADS];
    for (uint64_t i = 0; i < number; i++) {
        workers[i] = (struct worker){xorshift(&self->random) * 0x9e3779b97f4a7c15 | 1, steps,
                                     self->nesting + 1};
        CHECK(pthread_create(&threads[i], NULL, work, &workers[i]) == 0);
    }
    for (uint64_t i = 0; i < number; i++)
        pthread_join(threads[i], NULL);
}

static void step(void)
{
    uint64_t choice = below(200);
    if (choice == 0)
        run_child();
    else if (choice < 3 && self->nesting < 2)
        run_threads(1 + below(2), 10);
    else if (choice < 10)
        run_plugin();
    else if (choice < 25)
        run_fiber();
    else if (choice < 35)
        raise(SIGUSR1);
    else if (choice < 50)
        map_and_cut();
    else
        descend(below(24));
}

static void maybe_limit(int resource, rlim_t most)
{
    if (below(3) == 0)
        setrlimit(resource, &(struct rlimit){most, most});
}

int main(int words, char **given)
{
    arguments = given;
    if (words < 4)
        be_child();
    plugins = words - 3;
    static struct worker first;
    first = (struct worker){strtoull(given[1], NULL, 10) * 0x9e3779b97f4a7c15 | 1,
                            (int)strtol(given[2], NULL, 10)};
    self = &first;
    maybe_limit(RLIMIT_AS, 16UL << 30);
    maybe_limit(RLIMIT_DATA, 8UL << 30);
    maybe_limit(RLIMIT_NOFILE, 100);
    maybe_limit(RLIMIT_FSIZE, 16 << 20);
    maybe_limit(RLIMIT_SIGPENDING, 64);
    sigaction(SIGUSR1,
              &(struct sigaction){.sa_handler = allocate_in_handler,
                                  .sa_flags = below(2) ? SA_ONSTACK : 0},
              NULL);
    sigaction(SIGUSR2,
              &(struct sigaction){.sa_handler = switch_home, .sa_flags = below(3) ? SA_ONSTACK : 0},
              NULL);
    run_threads(below(MOST_THREADS), first.steps / 4);
    work(&first);
    for (int i = 0; i < MAILBOXES; i++)
        free(mailboxes[i]);
    for (int site = 0; site < SITES; site++)
        printf("%s %lu %lu\n", marks[site], (unsigned long)counts[site],
               (unsigned long)bytes[site]);
    return 0;
}
