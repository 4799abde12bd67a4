/* Overruns `orders`, and then ends as the argument says. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile long sink;

__attribute__((noipa)) static void overrun(const long *list)
{
    sink = list[4];
}

int main(int argc, char **argv)
{
    static long *orders;
    orders = calloc(4, sizeof *orders);
    int how = argc > 1 ? argv[1][0] : 0;
    if (how == 'f' && fork() > 0)
        wait(NULL);
    overrun(orders);
    puts("ready");
    fflush(stdout);
    if (how == 'a')
        abort();
    if (how == 'e')
        execl(argv[0], argv[0], NULL);
    if (how == 'w')
        pause();
}
