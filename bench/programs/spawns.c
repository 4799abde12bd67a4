/* spawns COUNT PROGRAM: runs the program that many times, one after another. */
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int status = argc < 3;
    for (long left = status ? 0 : strtol(argv[1], NULL, 10); left > 0 && !status; left--) {
        pid_t child;
        if (posix_spawn(&child, argv[2], NULL, NULL, argv + 2, environ) != 0)
            return 1;
        waitpid(child, &status, 0);
    }
    return status != 0;
}
