// Checks that it is the only thread, as programs must before entering a user namespace.
// Breaks a profiler that starts a writer or timer thread inside the process.
#define _GNU_SOURCE
#include <dirent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/single_threaded.h>

static void churn(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        void *volatile block = malloc(16 + i % 2000);
        for (volatile int j = 0; j < 1000; j++) {
        }
        free(block);
    }
}

static void report(const char *when)
{
    int threads = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *entry; (entry = readdir(tasks));)
        threads += entry->d_name[0] != '.';
    closedir(tasks);
    // unshare(CLONE_THREAD) changes nothing, and fails if there are other threads.
    printf("%s: %d threads, libc says single %d, unshare %d\n", when, threads,
           __libc_single_threaded, unshare(CLONE_THREAD));
}

int main(void)
{
    report("at the start");
    churn(100000);
    report("after work");
    return 0;
}
