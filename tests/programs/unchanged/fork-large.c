// Forks a process so large that one fork takes longer than a sampling period.
// A sampler that signals during the call can make the kernel restart it for ever.
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = 192 << 20 };

int main(void)
{
    char *data = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return puts("not enough memory"), 77;
    madvise(data, SIZE, MADV_NOHUGEPAGE);
    memset(data, 5, SIZE);
    int good = 0, status;
    for (int i = 0; i < 15; i++) {
        for (volatile int j = 0; j < 2000000; j++) {
        }
        pid_t child = fork();
        if (child == 0)
            _exit(data[SIZE - 1 - i]);
        good += waitpid(child, &status, 0) == child && status == 5 << 8;
    }
    printf("%d children saw the data\n", good);
    return 0;
}
