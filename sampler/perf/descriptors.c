#include "sampler/perf/descriptors.h"

#include <errno.h>
#include <sched.h>

#include "arch_syscall.h"

/* Newer than some headers. The number is the same on every processor. */
enum { CLOSE_RANGE = 436, UNSHARE_FIRST = 2 };

enum { STACK_BYTES = 8192, MOST_YIELDS = 1000 };

struct errand {
    void (*function)(void *);
    void *argument;
    bool shares_table, is_done;
};

static int run(void *context)
{
    struct errand *errand = context;
    if (errand->shares_table && GLH_SYSCALL(CLOSE_RANGE, 0, ~0U, UNSHARE_FIRST) != 0)
        return 0;
    errand->function(errand->argument);
    errand->is_done = true;
    return 0;
}

/* With close_range (Linux 5.9) the thread starts on an empty table. Without, it gets a copy, which
 * takes longer and keeps the program's files open for that moment. */
bool glh_call_with_own_descriptors(void (*function)(void *), void *argument)
{
    struct errand errand = {function, argument, GLH_SYSCALL(CLOSE_RANGE, ~0U, ~0U, 0) == 0};
    _Alignas(16) char stack[STACK_BYTES];
    int flags = CLONE_VM | CLONE_FS | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM | CLONE_VFORK |
                CLONE_UNTRACED | (errand.shares_table ? CLONE_FILES : 0);
    int saved_errno = errno;
    int tid = clone(run, stack + sizeof stack, flags, &errand);
    errno = saved_errno;
    /* clone returns a little before the thread has left the process's list of threads. */
    long pid = GLH_SYSCALL(__NR_getpid);
    for (int i = 0; tid > 0 && i < MOST_YIELDS && GLH_SYSCALL(__NR_tgkill, pid, tid, 0) == 0; i++)
        GLH_SYSCALL(__NR_sched_yield);
    return errand.is_done;
}
