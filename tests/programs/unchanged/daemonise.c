// Becomes a daemon (two forks, setsid, chdir, closefrom), then writes and rereads its own files.
// Breaks a profiler that keeps using descriptor numbers which now belong to the program.
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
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

static void serve(void)
{
    int files[12], intact = 0;
    alarm(120); // Nobody else could stop a daemon that hangs.
    closefrom(3);
    for (int i = 0; i < 12; i++) {
        char name[] = "stateXXXXXX";
        files[i] = mkstemp(name);
        pwrite(files[i], "state", 5, 0);
        unlink(name);
    }
    chdir("/");
    churn(100000);
    for (int i = 0; i < 12; i++) {
        char text[16];
        intact += files[i] == 3 + i && read(files[i], text, sizeof text) == 5 && text[0] == 's';
    }
    printf("%d files intact\n", intact);
    exit(0);
}

int main(void)
{
    int report[2];
    char text[256];
    churn(20000);
    pipe(report);
    if (fork() == 0) {
        setsid();
        if (fork() != 0)
            _exit(0);
        dup2(report[1], STDOUT_FILENO);
        dup2(open("/dev/null", O_RDWR), STDERR_FILENO);
        serve();
    }
    close(report[1]);
    for (ssize_t size; (size = read(report[0], text, sizeof text)) > 0;)
        fwrite(text, 1, size, stdout);
    return wait(NULL) < 0;
}
