#include "preload/leak/threads.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <string.h>
#include <time.h>

#include "base/number.h"
#include "base/small_file.h"
#include "base/text.h"
#include "preload/core/signal.h"
#include "preload/core/state.h"
#include "preload/core/system.h"
#include "preload/core/thread_state.h"
#include "preload/heap/wipe.h"
#include "preload/unwind/walk.h"

enum { PATIENCE_SECONDS = 2, LINGER_SECONDS = 10, PAUSE_NS = 200000 };

struct glh_link glh_scanned_threads;

static struct glh_scanned_thread *thread_with(long tid)
{
    GLH_EACH_LINKED (struct glh_scanned_thread, thread, &glh_scanned_threads)
        if (thread->tid == tid)
            return thread;
    return NULL;
}

void glh_threads_let_go(void)
{
    GLH_STORE_FENCED(glh_is_scanning, false);
    GLH_SYSCALL(__NR_futex, &glh_is_scanning, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void glh_threads_forget_hold(void)
{
    glh_is_scanning = false;
    glh_scanned_threads.next = NULL;
    GLH_EACH_LINKED (struct glh_thread_state, thread, &glh_threads)
        thread->moves_block = false;
}

/* In a system call, the red zone and the vector registers hold only what earlier calls left. */
static void describe(struct glh_scanned_thread *thread, const ucontext_t *context)
{
    thread->thread_pointer = glh_thread_pointer();
    thread->lowest_live = glh_interrupted_registers(context).sp;
    thread->registers[0] = glh_general_registers(context);
    if (!glh_is_in_system_call(context)) {
        thread->lowest_live -= GLH_RED_ZONE;
        thread->registers[1] = glh_vector_registers(context);
    }
    GLH_STORE(thread->is_held, true);
}

bool glh_thread_hold_if_asked(const siginfo_t *info, const ucontext_t *context)
{
    if (info->si_code != SI_QUEUE || info->si_ptr != &glh_is_scanning)
        return false;
    struct glh_scanned_thread *thread = thread_with(GLH_SYSCALL(__NR_gettid));
    if (thread)
        describe(thread, context);
    glh_wait_for_scan();
    /* The program must not see its sleep end early, so the thread waits here for the exit. */
    if (glh_was_woken(context))
        GLH_SYSCALL(__NR_clock_nanosleep, CLOCK_MONOTONIC, 0, &(struct timespec){LINGER_SECONDS},
                    NULL);
    return true;
}

static uint64_t new_deadline(void)
{
    return glh_clock_ns(CLOCK_MONOTONIC) + PATIENCE_SECONDS * GLH_SECOND;
}

static bool pause_unless_past(uint64_t deadline)
{
    glh_sleep_ns(PAUSE_NS);
    return glh_clock_ns(CLOCK_MONOTONIC) < deadline;
}

/* Before any thread is held, since that one might have a lock that realloc needs. */
static int wait_for_moves(void)
{
    int moving = glh_self->moves_block;
    uint64_t deadline = new_deadline();
    GLH_EACH_LINKED (struct glh_thread_state, thread, &glh_threads) {
        bool is_late = false;
        while (!is_late && thread != glh_self && GLH_LOAD(thread->tid) > 0 &&
               GLH_LOAD(thread->moves_block))
            is_late = !pause_unless_past(deadline);
        moving += is_late;
    }
    return moving;
}

static struct glh_scanned_thread *add(int tid)
{
    struct glh_scanned_thread *thread = glh_scan_allocate(sizeof *thread);
    if (thread) {
        thread->tid = tid;
        glh_push(&glh_scanned_threads, &thread->link);
    }
    return thread;
}

/* True for a thread that had not been asked before. */
static bool ask(int tid)
{
    if (tid <= 0 || thread_with(tid) || !add(tid))
        return false;
    siginfo_t request = {.si_signo = GLH_SIGNAL, .si_code = SI_QUEUE};
    request.si_ptr = &glh_is_scanning;
    GLH_SYSCALL(__NR_rt_tgsigqueueinfo, glh_process.pid, tid, GLH_SIGNAL, &request);
    return true;
}

/* 0 if there is none. */
static uint64_t number_at(const char *text)
{
    uint64_t number;
    return glh_scan_digits(&text, 10, &number) ? number : 0;
}

/* Returns how many were new, or -1. */
static int ask_the_listed(void)
{
    long folder = GLH_SYSCALL(__NR_openat, AT_FDCWD, "/proc/self/task", O_RDONLY | O_CLOEXEC);
    if (folder < 0)
        return -1;
    _Alignas(struct dirent64) char entries[4096] = {0};
    int asked = 0;
    long bytes;
    while ((bytes = GLH_SYSCALL(__NR_getdents64, folder, entries, sizeof entries)) > 0) {
        for (const char *at = entries; at < entries + bytes;) {
            const struct dirent64 *entry = (const struct dirent64 *)at;
            asked += ask((int)number_at(entry->d_name));
            at += entry->d_reclen;
        }
    }
    GLH_SYSCALL(__NR_close, folder);
    return bytes < 0 ? -1 : asked;
}

/* A first thread that has exited stays listed, and so do the kernel's workers for io_uring. */
static bool runs_no_more_code(int tid)
{
    enum { FLAGS_FIELD = 7, EXITING = 0x4, IO_WORKER = 0x10 };
    if (GLH_SYSCALL(__NR_tgkill, glh_process.pid, tid, 0) == -ESRCH)
        return true;
    char buffer[64], status[256];
    struct glh_text path = GLH_TEXT(buffer);
    glh_text_add(&path, "/proc/self/task/");
    glh_text_add_number(&path, (uint64_t)tid);
    glh_text_add(&path, "/stat");
    glh_read_small_file(buffer, status, sizeof status);
    const char *field = strrchr(status, ')');
    for (int i = 0; field && i < FLAGS_FIELD; i++)
        field = strchr(field + 1, ' ');
    return field && number_at(field + 1) & (EXITING | IO_WORKER);
}

static int count_loose(void)
{
    int loose = 0;
    GLH_EACH_LINKED (struct glh_scanned_thread, thread, &glh_scanned_threads) {
        if (GLH_LOAD(thread->is_held) || thread->is_gone)
            continue;
        thread->is_gone = runs_no_more_code(thread->tid);
        loose += !thread->is_gone;
    }
    return loose;
}

/* Only a list that was made while all were held is known to be whole. */
static int hold_the_others(void)
{
    GLH_EACH_LINKED (struct glh_thread_state, thread, &glh_threads)
        ask(GLH_LOAD(thread->tid));
    uint64_t deadline = new_deadline();
    for (int fewest = INT_MAX;;) {
        int loose = count_loose(), asked = ask_the_listed();
        if (asked < 0 || loose + asked == 0)
            return asked;
        if (loose + asked < fewest) {
            fewest = loose + asked;
            deadline = new_deadline();
        }
        if (!pause_unless_past(deadline))
            return loose + asked;
    }
}

static bool step(struct glh_walk *walk, const struct glh_loaded_module *within)
{
    const struct glh_rule *rule = glh_rule_for(walk->registers.pc);
    return rule && rule->module == within && glh_walk_step(walk, rule);
}

/* The two frames of exit lie where main's was, and their unused slots still hold its variables. */
static void skip_frames_of_exit(struct glh_scanned_thread *thread,
                                const struct glh_hook_frame *call)
{
    struct glh_walk walk = {.registers = glh_caller_registers(call), .window = &glh_self->window};
    const struct glh_loaded_module *libc = glh_module_at(call->return_address);
    if (!step(&walk, libc))
        return;
    uintptr_t saved_end = walk.pc_slot;
    if (!step(&walk, libc))
        return;
    thread->lowest_live = walk.registers.sp;
    thread->registers[2] =
        (struct glh_span){saved_end - GLH_SAVED_REGISTERS * sizeof(uintptr_t), saved_end};
}

static void add_self(const struct glh_exit_context *exit_context)
{
    struct glh_scanned_thread *thread = add((int)GLH_SYSCALL(__NR_gettid));
    if (!thread)
        return;
    thread->is_held = true;
    thread->thread_pointer = glh_thread_pointer();
    thread->lowest_live = (uintptr_t)exit_context->call;
    thread->registers[0] =
        (struct glh_span){(uintptr_t)exit_context->registers, (uintptr_t)&exit_context->call};
    thread->registers[1] =
        (struct glh_span){(uintptr_t)exit_context->call, (uintptr_t)(exit_context->call + 1)};
    if (exit_context->is_exit_handler)
        skip_frames_of_exit(thread, exit_context->call);
}

int glh_threads_hold(const struct glh_exit_context *exit_context)
{
    add_self(exit_context);
    glh_signal_keep();
    GLH_STORE_FENCED(glh_is_scanning, true);
    int moving = wait_for_moves(), loose = hold_the_others();
    return loose < 0 ? loose : GLH_MAX(loose, moving);
}
