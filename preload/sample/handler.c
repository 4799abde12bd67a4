#include "preload/sample/handler.h"

#include <errno.h>

#include "preload/core/bus_error.h"
#include "preload/core/signal.h"
#include "preload/core/state.h"
#include "preload/sample/samples.h"

static glh_request_server *serve_request;

/* SIGBUS must not land on the frames that we have left on the program's alternate stack. The return
 * from this signal installs that stack again. */
static void take_samples(void *argument)
{
    struct glh_interruption *interruption = argument;
    /* As in a handler of the program's that blocks every signal. */
    if (((const ucontext_t *)interruption->context)->uc_sigmask.__val[0] & glh_signal_bit(SIGBUS))
        glh_bus_reopen_mask();
    if (glh_bus_uses_alternate_stack())
        GLH_SYSCALL(__NR_sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, NULL);
    glh_take_samples(interruption);
}

/* This may be on a small stack of the program's, so it moves to the work stack at once. */
static void handle(int number, siginfo_t *info, void *context)
{
    if (info->si_code != SI_TIMER && (info->si_code < POLL_IN || info->si_code > POLL_HUP)) {
        if (!serve_request(info, context))
            glh_signal_pass_on(number, info, context);
        return;
    }
    struct glh_thread_state *thread = glh_self;
    if (!thread)
        return;
    GLH_STORE_FENCED(thread->in_handler, true);
    if (GLH_LOAD(glh_liveness.recording)) {
        int saved_errno = errno;
        struct glh_interruption interruption = {thread, info, context};
        glh_call_on_stack(take_samples, &interruption, glh_work_stack_top(thread));
        errno = saved_errno;
    }
    GLH_STORE(thread->in_handler, false);
}

void glh_handler_start(glh_request_server *server)
{
    serve_request = server;
    glh_signal_set_handler(handle);
}
