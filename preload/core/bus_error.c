#include "preload/core/bus_error.h"

#include "preload/core/state.h"

static bool (*absorb_fault)(uintptr_t address);
static bool is_on;
static struct glh_action programs;

/* A thread that blocks these is taken to block SIGBUS too. Then nothing has to be remembered across
 * longjmp or a switch of context, but for this exception. */
static const uint64_t other_faults =
    1ULL << (SIGSEGV - 1) | 1ULL << (SIGFPE - 1) | 1ULL << (SIGILL - 1);
static __thread bool was_left_open;

/* Some threads block every signal but one of those. If such a thread was seen to block SIGBUS too,
 * this signal stands for it: the kernel never sends it, so only a mask of nearly all has it. */
static const uint64_t unused_signal = 1ULL << (SIGSTKFLT - 1);
static __thread bool blocks_nearly_all;

static uint64_t change_mask(int how, uint64_t set)
{
    uint64_t before = 0;
    GLH_SYSCALL(__NR_rt_sigprocmask, how, &set, &before, sizeof set);
    return before;
}

static bool has_other_faults(uint64_t mask)
{
    return (mask & other_faults) == other_faults;
}

static bool stands_for_bus(uint64_t mask, bool among_nearly_all)
{
    return has_other_faults(mask) || (among_nearly_all && mask & unused_signal);
}

static bool is_nearly_all(uint64_t mask)
{
    return mask & unused_signal && mask & glh_signal_bit(SIGBUS) && !has_other_faults(mask);
}

uint64_t glh_bus_open_mask(uint64_t mask)
{
    return is_on && stands_for_bus(mask, blocks_nearly_all) ? mask & ~glh_signal_bit(SIGBUS) : mask;
}

/* Whether the program believes that SIGBUS is blocked, though this mask of the kernel's lacks it.
 */
static bool is_held_open(uint64_t mask)
{
    return absorb_fault && stands_for_bus(mask, blocks_nearly_all) && !was_left_open;
}

int glh_bus_change_mask(__typeof__(sigprocmask) *next, int how, const sigset_t *set,
                        sigset_t *before)
{
    bool was_exception = was_left_open, was_nearly_all = blocks_nearly_all;
    uint64_t wanted = set ? set->__val[0] : 0, blocked = how == SIG_UNBLOCK ? 0 : wanted;
    sigset_t open, old;
    if (set) {
        open = *set;
        if (wanted & glh_signal_bit(SIGBUS))
            was_left_open = how == SIG_UNBLOCK;
        else if (has_other_faults(blocked))
            was_left_open = true;
        if (how == SIG_SETMASK && !(wanted & glh_signal_bit(SIGBUS)))
            blocks_nearly_all = false;
        if (how != SIG_UNBLOCK)
            open.__val[0] = glh_bus_open_mask(wanted);
    }
    before = before ?: &old;
    int result = next(how, set ? &open : NULL, before);
    if (result != 0 || !absorb_fault)
        return result;
    uint64_t earlier = before->__val[0];
    /* The kernel blocked it for a handler, whose return will bring back the exception. */
    if (was_exception && earlier & blocked & glh_signal_bit(SIGBUS)) {
        was_left_open = true;
        change_mask(SIG_BLOCK, glh_signal_bit(SIGBUS));
    }
    /* Not when it is blocked anyway: a handler of SIGBUS may be putting back its own mask. */
    if (blocked & ~earlier & unused_signal) {
        blocks_nearly_all = is_on && is_nearly_all(blocked);
        if (blocks_nearly_all)
            glh_bus_reopen_mask();
    }
    if (!was_exception && stands_for_bus(earlier, was_nearly_all))
        before->__val[0] |= glh_signal_bit(SIGBUS);
    return result;
}

bool glh_bus_close_mask(void)
{
    return is_on && is_held_open(change_mask(SIG_BLOCK, 0)) &&
           !(change_mask(SIG_BLOCK, glh_signal_bit(SIGBUS)) & glh_signal_bit(SIGBUS));
}

void glh_bus_reopen_mask(void)
{
    change_mask(SIG_UNBLOCK, glh_signal_bit(SIGBUS));
}

void glh_bus_begin_thread(void)
{
    uint64_t mask = change_mask(SIG_BLOCK, 0);
    was_left_open = has_other_faults(mask) && !(mask & glh_signal_bit(SIGBUS));
    blocks_nearly_all = is_nearly_all(mask);
}

static struct glh_action swap_action(const struct glh_action *wanted)
{
    struct glh_action found = {0};
    GLH_SYSCALL(__NR_rt_sigaction, SIGBUS, wanted, &found, sizeof found.mask);
    return found;
}

static bool is_ignored(void)
{
    return (void *)programs.handler == (void *)SIG_IGN;
}

static void send_again(const siginfo_t *info)
{
    long pid = GLH_SYSCALL(__NR_getpid);
    if (info->si_code == SI_USER || info->si_code == SI_QUEUE)
        GLH_SYSCALL(__NR_kill, pid, SIGBUS);
    else
        GLH_SYSCALL(__NR_tgkill, pid, GLH_SYSCALL(__NR_gettid), SIGBUS);
}

static void handle(int number, siginfo_t *info, void *context)
{
    bool is_fault = info->si_code >= BUS_ADRALN && info->si_code <= BUS_OBJERR;
    if (is_fault && absorb_fault((uintptr_t)info->si_addr))
        return;
    /* Back in the program, a fault happens again, and the kernel does what it would have done. */
    unsigned long *mask = ((ucontext_t *)context)->uc_sigmask.__val;
    struct glh_action action = programs;
    if (is_held_open(*mask)) {
        change_mask(SIG_BLOCK, glh_signal_bit(SIGBUS));
        *mask |= glh_signal_bit(SIGBUS);
    } else if (is_ignored()) {
        if (is_fault)
            swap_action(&action);
        return;
    } else if (action.handler) {
        if (action.flags & SA_RESETHAND)
            programs.handler = NULL;
        action.handler(number, info, context);
        return;
    } else {
        swap_action(&action);
    }
    if (!is_fault)
        send_again(info);
}

bool glh_bus_step_back(void)
{
    if (!is_on)
        return false;
    if (swap_action(NULL).handler == handle)
        swap_action(&programs);
    return GLH_SYSCALL(__NR_getpid) == glh_process.pid; /* or else `programs` may be a parent's */
}

void glh_bus_step_in(void)
{
    struct glh_action found = swap_action(NULL);
    if (found.handler == handle)
        return;
    programs = found;
    unsigned long flags =
        found.handler && !is_ignored() ? found.flags & ~(unsigned long)SA_RESETHAND : SA_RESTART;
    swap_action(&(struct glh_action){handle, flags | SA_SIGINFO | GLH_HAS_RESTORER,
                                     glh_return_from_signal, found.mask});
}

struct glh_bus_leave glh_bus_before_exec(void)
{
    struct glh_bus_leave leave = {glh_bus_close_mask(),
                                  is_on && is_ignored() && swap_action(NULL).handler == handle};
    if (leave.is_ignored)
        swap_action(&programs);
    return leave;
}

void glh_bus_after_exec(struct glh_bus_leave leave)
{
    if (leave.is_ignored)
        glh_bus_step_in();
    if (leave.is_closed)
        glh_bus_reopen_mask();
}

bool glh_bus_uses_alternate_stack(void)
{
    return programs.handler && !is_ignored() && programs.flags & SA_ONSTACK;
}

void glh_bus_start(bool (*absorb)(uintptr_t address))
{
    absorb_fault = absorb;
    is_on = true;
    glh_bus_step_in();
}

void glh_bus_stop(void)
{
    glh_bus_step_back();
    is_on = false;
}
