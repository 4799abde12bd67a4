#include "preload/sample/signal.h"

#include <errno.h>
#include <sys/single_threaded.h>

#include "preload/leak/threads.h"
#include "preload/process.h"
#include "preload/sample/samples.h"

enum { HAS_RESTORER = 0x04000000 };

static struct glh_action displaced;
static bool seen_threaded;

static void pass_on(int number, siginfo_t *info, void *context)
{
    void *handler = (void *)GLH_LOAD(displaced.handler);
    if (handler == (void *)SIG_DFL) {
        GLH_SYSCALL(__NR_rt_sigaction, number, &displaced, NULL, sizeof displaced.mask);
        GLH_SYSCALL(__NR_tgkill, GLH_SYSCALL(__NR_getpid), GLH_SYSCALL(__NR_gettid), number);
    } else if (handler != (void *)SIG_IGN) {
        displaced.handler(number, info, context);
    }
}

/* This may be on a small stack of the program's, so it moves to the work stack at once. */
static void handle(int number, siginfo_t *info, void *context)
{
    if (info->si_code != SI_TIMER && (info->si_code < POLL_IN || info->si_code > POLL_HUP)) {
        if (!glh_thread_hold_if_asked(info, context))
            pass_on(number, info, context);
        return;
    }
    struct glh_thread_state *thread = glh_self;
    if (!thread)
        return;
    GLH_STORE_FENCED(thread->in_handler, true);
    if (GLH_LOAD(glh_liveness.recording)) {
        int saved_errno = errno;
        struct glh_interruption interruption = {thread, info, context};
        glh_call_on_stack(glh_take_samples, &interruption, glh_work_stack_top(thread));
        errno = saved_errno;
    }
    GLH_STORE(thread->in_handler, false);
}

void glh_signal_keep(void)
{
    struct glh_action ours = {handle, SA_SIGINFO | SA_RESTART | SA_ONSTACK | HAS_RESTORER,
                              glh_return_from_signal, UINT64_MAX};
    struct glh_action found = ours;
    GLH_SYSCALL(__NR_rt_sigaction, GLH_SIGNAL, NULL, &found, sizeof found.mask);
    if (found.handler == handle || glh_process.extras & GLH_SIMULATED)
        return;
    displaced = found;
    GLH_SYSCALL(__NR_rt_sigaction, GLH_SIGNAL, &ours, NULL, sizeof ours.mask);
}

void glh_signal_keep_if_threaded(void)
{
    if (!seen_threaded && !__libc_single_threaded) {
        seen_threaded = true;
        glh_signal_keep();
    }
}
