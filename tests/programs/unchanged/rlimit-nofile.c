// Lowers the descriptor limit to 16, uses up all of it, then starts threads and allocates.
// Breaks a profiler that takes descriptors from the program or cannot cope with EMFILE.
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static void churn(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        void *volatile block = malloc(16 + i % 2000);
        for (volatile int j = 0; j < 1000; j++) {
        }
        free(block);
    }
}

static void *work(void *arg)
{
    churn(25000);
    return arg;
}

int main(void)
{
    struct rlimit limit = {16, 16};
    int opened = 0, finished = 0;
    setrlimit(RLIMIT_NOFILE, &limit);
    while (open("/dev/null", O_RDONLY) >= 0)
        opened++;
    printf("opened %d, then errno %d\n", opened, errno);
    for (int i = 0; i < 4; i++) {
        pthread_t thread;
        if (i == 2)
            close(15);
        finished += !pthread_create(&thread, NULL, work, NULL) && !pthread_join(thread, NULL);
    }
    getrlimit(RLIMIT_NOFILE, &limit);
    printf("%d threads finished, limit %d\n", finished, (int)limit.rlim_cur);
    printf("the spare descriptor is %d\n", open("/dev/null", O_RDONLY));
    return 0; // With the table full.
}
