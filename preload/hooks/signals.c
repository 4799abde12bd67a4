/* The calls through which a program could see, or undo, what we do about signals. */
#include "preload/core/bus_error.h"
#include "preload/core/next.h"
#include "preload/sample/alternate_stack.h"

#define RETURN_UNGUARDED(number, call)                                                             \
    bool is_guarded = (number) == SIGBUS && glh_bus_step_back();                                   \
    __auto_type result = call;                                                                     \
    if (is_guarded)                                                                                \
        glh_bus_step_in();                                                                         \
    return result

GLH_EXPORT int sigaction(int number, const struct sigaction *wanted, struct sigaction *before)
{
    RETURN_UNGUARDED(number, glh_guarded_sigaction(number, wanted, before));
}

GLH_EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    RETURN_UNGUARDED(number, GLH_NEXT(signal)(number, handler));
}

/* What `signal` is in strict ISO C. */
GLH_EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    RETURN_UNGUARDED(number, GLH_NEXT(__sysv_signal)(number, handler));
}

GLH_EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *before)
{
    return glh_bus_change_mask(GLH_NEXT(sigprocmask), how, set, before);
}

GLH_EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *before)
{
    return glh_bus_change_mask(GLH_NEXT(pthread_sigmask), how, set, before);
}

GLH_EXPORT int swapcontext(ucontext_t *from, const ucontext_t *to)
{
    glh_alternate_stack_notice_switch();
    return GLH_NEXT(swapcontext)(from, to);
}

GLH_EXPORT int setcontext(const ucontext_t *to)
{
    glh_alternate_stack_notice_switch();
    return GLH_NEXT(setcontext)(to);
}
