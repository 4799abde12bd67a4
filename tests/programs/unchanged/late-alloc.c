// Allocates in exit handlers, two of which run after every library destructor.
// Breaks a profiler that tears down its tables or signal handler while still being called.
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *kept;

static void churn(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        void *volatile block = malloc(16 + i % 2000);
        for (volatile int j = 0; j < 1000; j++) {
        }
        free(block);
    }
}

static void stage(const char *name)
{
    churn(25000);
    dprintf(STDOUT_FILENO, "%s, after %s\n", name, kept);
    free(kept);
    kept = strdup(name);
}

static void at_exit(void)
{
    stage("atexit");
}
__attribute__((destructor)) static void destructor(void)
{
    stage("destructor");
}
static void after_libraries(int status, void *name)
{
    stage(status == 3 ? name : "bad status");
}

static ssize_t final_flush(void *name, const char *data, size_t size)
{
    stage(*data == 'x' ? name : "bad data");
    return size;
}

// Registered before the loader's own exit handler, so it runs after it.
static void early(void)
{
    on_exit(after_libraries, "late exit handler");
}
__attribute__((used, section(".preinit_array"))) static void (*preinit)(void) = early;

int main(void)
{
    kept = strdup("main");
    atexit(at_exit);
    fputc('x', fopencookie("final flush", "w", (cookie_io_functions_t){.write = final_flush}));
    return 3;
}
