#include "scenario.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

static void limit(int resource, rlim_t most)
{
    setrlimit(resource, &(struct rlimit){most, most});
}

SCENARIO(no_descriptor_is_held)
{
    churn(600);
    in_thread(churn_thread, 600);
    int open_ones = 0;
    for (int descriptor = 3; descriptor < 2048; descriptor++)
        open_ones += fcntl(descriptor, F_GETFD) != -1;
    SHOW(open_ones);
}

SCENARIO(descriptors_of_the_program_are_not_used)
{
    closefrom(3);
    int file = memfd_create("data", 0);
    for (int descriptor = 4; descriptor < 200; descriptor++)
        dup2(file, descriptor);
    in_thread(churn_thread, 1000);
    struct stat status;
    SHOW(fstat(199, &status) == 0 ? status.st_size : -1);
}

SCENARIO(no_descriptor_is_left)
{
    limit(RLIMIT_NOFILE, 3);
    SHOW(in_thread(churn_thread, 1000));
    pid_t child = fork();
    if (child == 0)
        _exit((churn(400), 4));
    SHOW(status_of(child));
}

SCENARIO(files_may_not_grow)
{
    limit(RLIMIT_FSIZE, 0);
    churn(1000);
    pid_t child = fork();
    if (child == 0)
        _exit((churn(400), 4));
    SHOW(status_of(child));
}

SCENARIO(address_space_runs_out)
{
    char pages[32] = "";
    int file = open("/proc/self/statm", O_RDONLY);
    SHOW(read(file, pages, sizeof pages - 1) > 0);
    churn(400);
    limit(RLIMIT_AS, strtoul(pages, NULL, 10) * 4096 + (96 << 20));
    size_t total = 0;
    for (size_t bytes = 4 << 20; bytes >= 16; bytes /= 64)
        for (void *block; (block = malloc(bytes)); total += bytes)
            USE(block);
    SHOW(errno);
    SPEND (0.03)
        USE(total);
    SHOW(total > 88 << 20);
}

SCENARIO(address_space_is_small)
{
    limit(RLIMIT_AS, 64 << 20);
    churn(1000);
    void *volatile block = malloc(32 << 20);
    SHOW(block != NULL);
}

SCENARIO(a_new_thread_takes_no_descriptor_from_its_creator)
{
    int misses = 0, lowest = dup(1);
    close(lowest);
    churn(1000);
    for (int round = 0; round < 200; round++) {
        pthread_t thread;
        pthread_create(&thread, NULL, churn_thread, NULL);
        for (int turn = 0; turn < 200; turn++) {
            int descriptor = dup(1);
            misses += descriptor != lowest;
            close(descriptor);
        }
        pthread_join(thread, NULL);
    }
    SHOW(misses);
}
