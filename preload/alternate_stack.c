#include "preload/alternate_stack.h"

#include <sys/auxv.h>

#include "preload/next.h"
#include "preload/process.h"
#include "preload/system.h"

struct change {
    struct glh_thread_state *thread;
    stack_t wanted;
    long result;
};

static stack_t installed(void)
{
    stack_t now = {.ss_flags = SS_DISABLE};
    GLH_SYSCALL(__NR_sigaltstack, NULL, &now);
    return now;
}

static bool is_ours(const struct glh_thread_state *thread, stack_t stack)
{
    return stack.ss_sp == thread->own_alternate_stack.ss_sp;
}

void glh_alternate_stack_install(struct glh_thread_state *thread)
{
    /* A sample may arrive while one of the program's own handlers runs. */
    size_t frame_bytes = GLH_MAX(getauxval(AT_MINSIGSTKSZ), 2048);
    stack_t now = installed();
    if (is_ours(thread, now) || (!(now.ss_flags & SS_DISABLE) && now.ss_size >= 2 * frame_bytes))
        return;
    thread->programs_alternate_stack = now;
    GLH_SYSCALL(__NR_sigaltstack, &thread->own_alternate_stack, NULL);
}

/* The kernel gets the program's stack first, so that it refuses what it would have refused. */
static void change(void *argument)
{
    struct change *request = argument;
    request->result = GLH_SYSCALL(__NR_sigaltstack, &request->wanted, NULL);
    if (request->result == 0)
        glh_alternate_stack_install(request->thread);
}

GLH_EXPORT int sigaltstack(const stack_t *wanted, stack_t *before)
{
    struct glh_thread_state *thread = glh_self;
    if (!thread || glh_process.extras & GLH_SIMULATED)
        return GLH_NEXT(sigaltstack)(wanted, before);
    bool is_sampled = glh_process_ready_here();
    stack_t now = installed();
    bool runs_on_theirs = !is_ours(thread, now) && now.ss_flags & SS_ONSTACK;
    if (is_ours(thread, now))
        now = thread->programs_alternate_stack;

    /* The work stack is no alternate stack, so from there the kernel lets ours be replaced. */
    struct change request = {thread};
    if (wanted && is_sampled && !runs_on_theirs && glh_can_read((uintptr_t)wanted)) {
        request.wanted = *wanted;
        glh_on_work_stack(change, &request);
    } else if (wanted) {
        request.result = GLH_SYSCALL(__NR_sigaltstack, wanted, NULL);
    }
    if (request.result == 0 && before) {
        request.result = GLH_SYSCALL(__NR_sigaltstack, NULL, before);
        if (request.result == 0)
            *before = now;
    }
    return (int)glh_libc_result(request.result);
}
