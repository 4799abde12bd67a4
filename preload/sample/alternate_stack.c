#include "preload/sample/alternate_stack.h"

#include "preload/core/next.h"
#include "preload/core/signal.h"
#include "preload/core/start.h"
#include "preload/core/state.h"
#include "preload/core/system.h"

enum { ROOMY_BYTES = 64 * 1024, OUR_BIT = 1L << (GLH_SIGNAL - 1) };

static const int auto_disarm = (int)(1U << 31); /* SS_AUTODISARM */

/* Set once a thread has an alternate stack that a handler and a sample might not both fit on. From
 * then on, samples wait while a handler runs on one. */
static bool handlers_are_guarded;

struct change {
    struct glh_thread_state *thread;
    stack_t wanted;
    long result;
};

static bool is_ours(const struct glh_thread_state *thread, stack_t stack)
{
    return stack.ss_sp == thread->own_alternate_stack.ss_sp;
}

static stack_t installed(struct glh_thread_state *thread)
{
    stack_t now = {.ss_flags = SS_DISABLE};
    GLH_SYSCALL(__NR_sigaltstack, NULL, &now);
    if (is_ours(thread, now))
        thread->stack_is_taken = false;
    else if (thread->stack_was_armed && now.ss_flags & SS_DISABLE)
        thread->stack_is_taken = true;
    return now;
}

/* One that does not block its own signal may never have its mask restored. */
static bool needs_guard(unsigned long flags)
{
    return (flags & (SA_ONSTACK | SA_NODEFER)) == SA_ONSTACK;
}

static void guard_handlers(void)
{
    if (GLH_SWAP(handlers_are_guarded, true))
        return;
    for (int number = 1; number < NSIG; number++) {
        struct glh_action action = {0};
        GLH_SYSCALL(__NR_rt_sigaction, number, NULL, &action, sizeof action.mask);
        action.mask |= OUR_BIT;
        if (needs_guard(action.flags) && number != GLH_SIGNAL)
            GLH_SYSCALL(__NR_rt_sigaction, number, &action, NULL, sizeof action.mask);
    }
}

int glh_guarded_sigaction(int number, const struct sigaction *wanted, struct sigaction *before)
{
    if (!GLH_LOAD(handlers_are_guarded))
        return GLH_NEXT(sigaction)(number, wanted, before);
    struct sigaction guarded;
    if (wanted && needs_guard((unsigned)wanted->sa_flags)) {
        guarded = *wanted;
        guarded.sa_mask.__val[0] |= OUR_BIT; /* sigaddset refuses it */
        wanted = &guarded;
    }
    int result = glh_next.sigaction(number, wanted, before);
    if (result == 0 && before)
        before->sa_mask.__val[0] &= ~(unsigned long)OUR_BIT;
    return result;
}

/* A handler of the program's that expects no alternate stack may switch to another context, and
 * come back much later. Disarming keeps the next signal from landing on its frames. */
static void install_ours(struct glh_thread_state *thread, stack_t theirs)
{
    stack_t ours =
        thread->stack_is_taken ? (stack_t){.ss_flags = SS_DISABLE} : thread->own_alternate_stack;
    thread->programs_alternate_stack = theirs;
    stack_t disarming = ours;
    disarming.ss_flags |= auto_disarm;
    thread->stack_was_armed =
        theirs.ss_flags & SS_DISABLE && GLH_SYSCALL(__NR_sigaltstack, &disarming, NULL) == 0;
    if (!thread->stack_was_armed)
        GLH_SYSCALL(__NR_sigaltstack, &ours, NULL);
}

/* The kernel installs the program's again when the handler returns. */
static void leave_handler(void *thread)
{
    stack_t now = installed(thread);
    if (!is_ours(thread, now) && !(now.ss_flags & SS_DISABLE))
        install_ours(thread, now);
}

void glh_alternate_stack_notice_switch(void)
{
    struct glh_thread_state *thread = glh_self;
    if (thread && thread->yielded_to &&
        (uintptr_t)&thread - (uintptr_t)thread->yielded_to < thread->yielded_bytes &&
        glh_liveness.recording)
        glh_on_work_stack(leave_handler, thread);
}

void glh_alternate_stack_take_back(struct glh_thread_state *thread)
{
    stack_t now = installed(thread);
    if (now.ss_flags & SS_ONSTACK)
        return;
    thread->yielded_to = NULL;
    if (!is_ours(thread, now))
        install_ours(thread, now);
}

void glh_alternate_stack_install(struct glh_thread_state *thread)
{
    /* A sample may arrive while one of the program's own handlers runs. */
    size_t frame_bytes = glh_signal_frame_bytes();
    stack_t now = installed(thread);
    if (is_ours(thread, now))
        return;
    if (now.ss_flags & SS_DISABLE || now.ss_size < 2 * frame_bytes) {
        thread->yielded_to = NULL;
        install_ours(thread, now);
        return;
    }
    thread->yielded_to = now.ss_sp;
    thread->yielded_bytes = now.ss_size;
    if (now.ss_size < ROOMY_BYTES)
        guard_handlers();
}

/* The kernel gets the program's stack first, so that it refuses what it would have refused. */
static void change(void *argument)
{
    struct change *request = argument;
    request->result = GLH_SYSCALL(__NR_sigaltstack, &request->wanted, NULL);
    if (request->result != 0)
        return;
    request->thread->stack_was_armed = false;
    glh_alternate_stack_install(request->thread);
}

GLH_EXPORT int sigaltstack(const stack_t *wanted, stack_t *before)
{
    struct glh_thread_state *thread = glh_self;
    if (!thread || glh_process.extras & GLH_SIMULATED)
        return GLH_NEXT(sigaltstack)(wanted, before);
    bool is_sampled = glh_process_ready_here();
    stack_t now = installed(thread);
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
