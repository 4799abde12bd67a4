// Points every descriptor above 2, open or not, at one file, works, and checks the file.
// Breaks a profiler that reads, writes or closes a number it still believes to be its own.
#include <dirent.h>
#include <fcntl.h>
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

int main(void)
{
    static int targets[2048];
    int count = 0, lost = 0;
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    churn(20000);

    DIR *list = opendir("/proc/self/fd");
    for (struct dirent *entry; (entry = readdir(list)) && count < 1024;)
        if (atoi(entry->d_name) >= 1024)
            targets[count++] = atoi(entry->d_name);
    closedir(list);
    for (int fd = 3; fd < 1024 && (rlim_t)fd < limit.rlim_cur; fd++)
        targets[count++] = fd;

    int file = open("data", O_RDWR | O_CREAT | O_TRUNC, 0600);
    pwrite(file, "0123456789", 10, 0);
    for (int i = 0; i < count; i++)
        lost += dup2(file, targets[i]) != targets[i];
    churn(100000);
    for (int i = 0; i < count; i++)
        lost += fcntl(targets[i], F_GETFD) != 0;
    printf("%d lost, offset %ld, ", lost, (long)lseek(file, 0, SEEK_CUR));
    printf("size %ld\n", (long)lseek(file, 0, SEEK_END));
    return 0;
}
