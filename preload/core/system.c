#include "preload/core/system.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <time.h>

#include "base/text.h"
#include "preload/core/state.h"

uint64_t glh_clock_ns(int clock)
{
    struct timespec now = {0};
    GLH_SYSCALL(__NR_clock_gettime, clock, &now);
    return (uint64_t)now.tv_sec * GLH_SECOND + (uint64_t)now.tv_nsec;
}

void glh_sleep_ns(uint64_t nanoseconds)
{
    struct timespec pause = {.tv_nsec = (long)nanoseconds};
    GLH_SYSCALL(__NR_clock_nanosleep, CLOCK_MONOTONIC, 0, &pause, NULL);
}

uint64_t glh_block_signals(void)
{
    uint64_t all = ~glh_signal_bit(SIGBUS), before = 0;
    GLH_SYSCALL(__NR_rt_sigprocmask, SIG_BLOCK, &all, &before, sizeof all);
    return before;
}

void glh_restore_signals(uint64_t mask)
{
    GLH_SYSCALL(__NR_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

bool glh_can_read(uintptr_t address)
{
    /* Valgrind would complain of the usual way. This one compares a word, and wakes nobody. */
    if (glh_process.extras & GLH_SIMULATED)
        return GLH_SYSCALL(__NR_futex, address & -4UL, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0,
                           &glh_process.state, 0) != -EFAULT;
    /* The kernel reads the new mask before it finds that -1 is no way to apply one. */
    return address && GLH_SYSCALL(__NR_rt_sigprocmask, -1, address, NULL, 8) == -EINVAL;
}

void glh_complain(const char *const parts[])
{
    char buffer[1024];
    struct glh_text line = glh_text_in(buffer, sizeof buffer - 1);
    glh_text_add(&line, "glheap: ");
    for (; *parts; parts++)
        glh_text_add(&line, *parts);
    for (size_t i = 0; i < line.length; i++)
        if ((unsigned char)buffer[i] < ' ')
            buffer[i] = '?';
    buffer[line.length] = '\n';

    /* A closed pipe or a file at its limit must not kill the program on our account. */
    uint64_t mask = glh_block_signals();
    long written = GLH_SYSCALL(__NR_write, 2, buffer, line.length + 1);
    if (written == -EPIPE || written == -EFBIG) {
        uint64_t raised = glh_signal_bit(written == -EPIPE ? SIGPIPE : SIGXFSZ);
        GLH_SYSCALL(__NR_rt_sigtimedwait, &raised, NULL, &(struct timespec){0}, sizeof raised);
    }
    glh_restore_signals(mask);
}
