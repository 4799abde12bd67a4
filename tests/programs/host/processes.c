#include "scenario.h"

#include <sys/syscall.h>

SCENARIO(clones_without_fork_handlers)
{
    churn(1000);
    pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (child == 0)
        _exit((churn(400), 5));
    SHOW(status_of(child));
}
