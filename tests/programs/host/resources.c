#include "scenario.h"

#include <fcntl.h>
#include <sys/resource.h>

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
