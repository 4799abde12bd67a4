#include "preload/core/signal.h"

#include "preload/core/state.h"
#include "preload/core/thread_state.h"
#include "sampler/sampler.h"

static struct glh_action displaced;
static bool seen_threaded;
static void (*handle)(int, siginfo_t *, void *);

void glh_signal_set_handler(void (*handler)(int, siginfo_t *, void *))
{
    handle = handler;
}

void glh_signal_pass_on(int number, siginfo_t *info, void *context)
{
    void *handler = (void *)GLH_LOAD(displaced.handler);
    if (handler == (void *)SIG_DFL) {
        GLH_SYSCALL(__NR_rt_sigaction, number, &displaced, NULL, sizeof displaced.mask);
        GLH_SYSCALL(__NR_tgkill, GLH_SYSCALL(__NR_getpid), GLH_SYSCALL(__NR_gettid), number);
    } else if (handler != (void *)SIG_IGN) {
        displaced.handler(number, info, context);
    }
}

void glh_signal_keep(void)
{
    struct glh_action ours = {handle, SA_SIGINFO | SA_RESTART | SA_ONSTACK | GLH_HAS_RESTORER,
                              glh_return_from_signal, ~glh_signal_bit(SIGBUS)};
    struct glh_action found = ours;
    GLH_SYSCALL(__NR_rt_sigaction, GLH_SIGNAL, NULL, &found, sizeof found.mask);
    if (found.handler == handle || glh_process.extras & GLH_SIMULATED)
        return;
    displaced = found;
    GLH_SYSCALL(__NR_rt_sigaction, GLH_SIGNAL, &ours, NULL, sizeof ours.mask);
}

void glh_signal_keep_if_threaded(void)
{
    if (!seen_threaded && !glh_is_single_threaded()) {
        seen_threaded = true;
        glh_signal_keep();
    }
}
