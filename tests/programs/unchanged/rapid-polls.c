/* A sample that is taken just before a system call must not interrupt it. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>

#include "workload.h"

int main(void)
{
    static volatile long words[64];
    long interrupted = 0;
    SPEND (0.3)
        for (int round = 0; round < 1000; round++) {
            for (int i = 0; i < 64; i++)
                words[i]++;
            interrupted += poll(NULL, 0, 0) < 0 && errno == EINTR;
        }
    printf("%ld interrupted\n", interrupted);
}
