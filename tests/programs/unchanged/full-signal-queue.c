/* When a descriptor's signal cannot be queued, the kernel sends SIGIO, which kills. Any process of
 * the same user can fill the queue; a limit of 0 has the same effect. */
#include <stdio.h>
#include <sys/resource.h>

#include "workload.h"

int main(void)
{
    static volatile long words[512];
    setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){0, 0});
    SPEND (0.2)
        for (int i = 0; i < 1000000; i++)
            words[i % 512]++;
    puts("alive");
}
