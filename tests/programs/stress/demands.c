/* Things that services do, and that have each gone wrong. tests/record/test_demands.py runs them.
 */
#include "host/scenario.h"

#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <ucontext.h>

#define CHECK(condition) ((condition) ? (void)0 : (dprintf(2, "line %d\n", __LINE__), exit(3)))

static void *volatile kept;
static pthread_barrier_t all;

static long number(int index)
{
    return strtol(arguments[index], NULL, 10);
}

static void show_status(const char *format)
{
    char line[256];
    long kib = 0;
    for (FILE *status = fopen("/proc/self/status", "r"); fgets(line, sizeof line, status);)
        sscanf(line, format, &kib); // NOLINT(cert-err34-c): most lines do not match
    printf("%ld\n", kib);
}

static void *map(void *hint, size_t bytes)
{
    void *area = mmap(hint, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(area != MAP_FAILED);
    return area;
}

/* `between` runs while all the threads wait in the barrier. */
static void with_threads(long count, void *(*routine)(void *), void (*between)(void))
{
    static pthread_t threads[5000];
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 128 << 10);
    pthread_barrier_init(&all, NULL, (unsigned)count + 1);
    for (long i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], &small, routine, NULL) == 0);
    pthread_barrier_wait(&all);
    if (between)
        between();
    pthread_barrier_wait(&all);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void *idle(void *unused)
{
    pthread_barrier_wait(&all);
    pthread_barrier_wait(&all);
    return unused;
}

static ucontext_t home;

static NOINLINE void format(size_t room)
{
    volatile char text[room];
    text[0] = 0;
    free(kept = malloc(4321 + (size_t)text[0])); /* @fiber */
}

static NOINLINE void greet(size_t room)
{
    format(room);
    kept = NULL;
}

static NOINLINE void reply(size_t room)
{
    format(room);
    kept = &home;
}

static void on_large_stack(void)
{
    for (volatile int i = 0; i < 4; i++)
        greet(100);
    for (volatile int i = 0; i < 4; i++)
        reply(100000);
    greet(200000);
}

static void on_small_stack(void)
{
    for (volatile int i = 0; i < 7; i++)
        reply(100);
}

static void run_fiber(void (*function)(void), char *stack, size_t bytes)
{
    ucontext_t fiber;
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = bytes};
    fiber.uc_link = &home;
    makecontext(&fiber, function, 0);
    swapcontext(&home, &fiber);
}

SCENARIO(a_fibers_stack_shrinks)
{
    char *stack = fenced(512 << 10);
    run_fiber(on_large_stack, stack, 512 << 10);
    mprotect(stack + (384 << 10), 128 << 10, PROT_NONE);
    run_fiber(on_small_stack, stack + (320 << 10), 64 << 10);
}

static void fill_memory(void)
{
    for (int i = 0; i < 330; i++)
        CHECK(kept = malloc(1 << 20)); /* @fill */
}

SCENARIO(threads_under_a_memory_limit)
{
    with_threads(600, idle, fill_memory);
}

static void make_timers(void)
{
    timer_t timer;
    for (int i = 0; i < 64; i++)
        CHECK(timer_create(CLOCK_MONOTONIC, NULL, &timer) == 0);
    churn(3000);
}

SCENARIO(threads_under_a_signal_limit)
{
    with_threads(200, idle, make_timers);
}

SCENARIO(scattered_mappings)
{
    uint64_t random = 1;
    for (int i = 0; i < 20000; i++)
        munmap(map((void *)(xorshift(&random) >> 30 << 12), 20480), 20480);
    show_status("VmHWM: %ld");
}

SCENARIO(tiny_blocks)
{
    for (int i = 0; i < 5000000; i++)
        *(volatile char *)malloc(16) = 1;
    show_status("VmHWM: %ld");
}

SCENARIO(locked_memory)
{
    CHECK(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
    with_threads(4, idle, NULL);
    kept = malloc(1 << 20);
    show_status("VmLck: %ld");
}

static void *serve_requests(void *unused)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    void *blocks[56];
    pthread_mutex_lock(&turn);
    for (int i = 0; i < 30; i++)
        free(kept = malloc(2 << 20));
    pthread_mutex_unlock(&turn);
    pthread_barrier_wait(&all);
    for (int i = 0; i < 56; i++)
        kept = blocks[i] = malloc(16384);
    pthread_barrier_wait(&all);
    for (int i = 0; i < 56; i++)
        free(blocks[i]);
    return unused;
}

SCENARIO(a_pool_holds_its_blocks_together)
{
    with_threads(32, serve_requests, NULL);
}

/* Each `path` has a stack of its own. */
static NOINLINE void branch(long path, int depth)
{
    if (!depth) {
        free(kept = malloc(40)); /* @branch */
    } else if (path & 1) {
        branch(path >> 1, depth - 1);
        kept = NULL;
    } else {
        branch(path >> 1, depth - 1);
        USE(path);
    }
    USE(depth);
}

static void *take_paths(void *unused)
{
    pthread_barrier_wait(&all);
    for (long path = 0; path < number(3); path++)
        branch(path, 14);
    pthread_barrier_wait(&all);
    return unused;
}

SCENARIO(many_threads)
{
    with_threads(number(2), take_paths, NULL);
}

SCENARIO(a_late_site)
{
    for (long path = 0; path < 1 << 14; path++)
        branch(path, 14);
    USE(malloc(777)); /* @late */
}

static void *load_and_serve(const char *path, size_t bytes)
{
    void *plugin = dlopen(path, RTLD_NOW);
    CHECK(plugin);
    ((void (*)(size_t))dlsym(plugin, "serve"))(bytes);
    return plugin;
}

SCENARIO(many_plugins)
{
    for (int i = 0; i < 4200; i++) {
        char path[32];
        snprintf(path, sizeof path, "./%d.so", i);
        CHECK(link("first.so", path) == 0);
        dlclose(load_and_serve(path, 1));
    }
    load_and_serve("./other.so", 999);
}

/* As libc unloads its own plugins, and as a library does that was opened with RTLD_DEEPBIND. */
SCENARIO(plugins_unloaded_past_dlclose)
{
    int (*close_directly)(void *) =
        (int (*)(void *))dlsym(dlopen("libc.so.6", RTLD_NOW), "dlclose") ?: dlclose;
    for (int i = 0; i < 20; i++)
        close_directly(load_and_serve(i % 2 ? "./other.so" : "./first.so", 1 + (size_t)i % 2));
}

static void in_child(void (*function)(void))
{
    pid_t child = fork();
    if (child == 0) {
        function();
        exit(0);
    }
    CHECK(status_of(child) == 0);
}

static void hold_memory(void)
{
    kept = malloc(100 << 20); /* @idle */
    USE(kept);
}

SCENARIO(idle_children)
{
    for (int i = 0; i < 8; i++)
        in_child(hold_memory);
}

static void leak_after_exec(void)
{
    execl("/absent", "absent", NULL);
    for (int i = 0; i < 10; i++)
        kept = malloc(5000);
    kept = NULL;
}

SCENARIO(a_failed_exec)
{
    in_child(leak_after_exec);
}

static void run_true(void)
{
    execl("/bin/true", "true", NULL);
}

SCENARIO(children_of_another_user)
{
    CHECK(setuid(65534) == 0);
    in_child(hold_memory);
    in_child(run_true);
}

SCENARIO(a_daemon_of_another_user)
{
    CHECK(setuid(65534) == 0 && daemon(1, 1) == 0);
    hold_memory();
}

SCENARIO(children_with_no_descriptors)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3});
    in_child(hold_memory);
    in_child(hold_memory);
}

static void run_true_bare(void)
{
    execle("/absent", "absent", NULL, (char *[]){NULL});
    execle("/bin/true", "true", NULL, (char *[]){NULL});
}

SCENARIO(children_with_no_environment)
{
    pid_t child;
    in_child(run_true_bare);
    CHECK(posix_spawn(&child, "/bin/true", NULL, NULL, (char *[]){"true", NULL},
                      (char *[]){NULL}) == 0);
    status_of(child);
}

static void *churn_blocked(void *unused)
{
    sigset_t every;
    sigfillset(&every);
    if (strcmp(arguments[4], "blocked-without-sigsegv") == 0)
        sigdelset(&every, SIGSEGV);
    pthread_sigmask(SIG_BLOCK, &every, NULL);
    churn(300);
    CHECK(truncate(arguments[2], number(3)) == 0);
    churn(300);
    return unused;
}

static void truncate_and_compute(int signal_number)
{
    CHECK(truncate(arguments[2], number(3)) == 0);
    SPEND (0.2)
        USE(signal_number);
}

SCENARIO(the_file_is_truncated)
{
    if (strcmp(arguments[4], "handled") == 0)
        handle(SIGBUS, exit, SA_ONSTACK);
    if (strcmp(arguments[4], "ignored") == 0)
        signal(SIGBUS, SIG_IGN);
    if (strcmp(arguments[4], "blocked-by-a-handler") == 0) {
        struct sigaction action = {.sa_handler = truncate_and_compute};
        sigfillset(&action.sa_mask);
        sigaction(SIGUSR1, &action, NULL);
        raise(SIGUSR1);
    }
    in_thread(churn_blocked, 0);
    in_child(hold_memory);
    puts("alive");
}

/* Its arguments are a system call's number, what the filter answers to it, and maybe a command. */
SCENARIO(filtered)
{
    struct sock_filter steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ, (uint32_t)number(2), 0, 1),
                                  BPF_STMT(BPF_RET, (uint32_t)number(3)),
                                  BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps}) == 0);
    if (arguments[4])
        execvp(arguments[4], arguments + 4);
    in_thread(churn_thread, 150);
    in_child(hold_memory);
    in_child(run_true);
}

void free_sized(void *block, size_t bytes) __attribute__((weak));

SCENARIO(sized_frees)
{
    for (int i = 0; i < 100; i++) {
        kept = malloc(3000); /* @sized */
        free_sized(kept, 3000);
    }
}
