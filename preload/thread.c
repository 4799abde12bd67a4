#include "preload/thread.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/number.h"
#include "base/small_file.h"
#include "preload/core/bus_error.h"
#include "preload/core/drain.h"
#include "preload/core/output.h"
#include "preload/core/signal.h"
#include "preload/core/state.h"
#include "preload/core/system.h"
#include "preload/heap/heap.h"
#include "preload/sample/alternate_stack.h"
#include "preload/unwind/walk.h"

enum {
    UNUSED = 0, /* in the place of a tid */
    CLAIMED = -1,
    WORK_STACK_BYTES = 128 * 1024,
    /* The program's SA_ONSTACK handlers run on ours, and count on the room of an ordinary stack. */
    ALTERNATE_STACK_BYTES = 8 << 20,
    LEAST_ALTERNATE_STACK_BYTES = 128 * 1024,
    /* Under a limit on memory, only the first threads get more than that. */
    ROOMY_THREADS = 4,
    /* A guard page takes two of the process's 65,530 mappings. */
    GUARDED_THREADS = 1024,
    TIMER_SHARE = 8,
    SCARCE_SIGNALS = 8192,
    STOP_PATIENCE = 1000,
};

static __thread bool went_without;
static uint32_t living_count = 1, unused_count, timer_count, counted_refusals, claimed_refusals;

static size_t alternate_stack_bytes(uint64_t limit, uint32_t number)
{
    uint64_t bytes = limit == RLIM_INFINITY || number <= ROOMY_THREADS ? limit / 1024 : 0;
    return GLH_MAX(glh_page_down(GLH_MIN(bytes, ALTERNATE_STACK_BYTES)),
                   LEAST_ALTERNATE_STACK_BYTES);
}

static struct glh_thread_state *new_record(void)
{
    uint32_t number = GLH_ADD(glh_thread_record_count, 1);
    size_t stack_bytes = alternate_stack_bytes(glh_memory_limit(), number);
    size_t below = glh_page_bytes() + stack_bytes + WORK_STACK_BYTES;
    size_t bytes = below + sizeof(struct glh_thread_state);
    char *memory = number == 1 || glh_memory_is_plentiful(bytes) ? glh_map(bytes) : NULL;
    if (!memory) {
        GLH_ADD(glh_thread_record_count, -1);
        return NULL;
    }
    if (number <= GUARDED_THREADS || stack_bytes < ALTERNATE_STACK_BYTES)
        GLH_SYSCALL(__NR_mprotect, memory, glh_page_bytes(), PROT_NONE);
    struct glh_thread_state *thread = (struct glh_thread_state *)(memory + below);
    thread->tid = CLAIMED;
    thread->own_alternate_stack =
        (stack_t){.ss_sp = memory + glh_page_bytes(), .ss_size = stack_bytes};
    glh_push(&glh_threads, &thread->link);
    return thread;
}

void glh_threads_fit(uint64_t limit)
{
    uint32_t number = GLH_LOAD(glh_thread_record_count);
    GLH_EACH_LINKED (struct glh_thread_state, thread, &glh_threads) {
        stack_t stack = thread->own_alternate_stack;
        size_t allowed = alternate_stack_bytes(limit, number--);
        size_t kept = GLH_MIN(stack.ss_size, allowed);
        size_t gone = GLH_LOAD(thread->unmapped_stack_bytes);
        if (stack.ss_size - kept > gone &&
            GLH_SWAP_IF(thread->unmapped_stack_bytes, &gone, stack.ss_size - kept))
            glh_unmap((char *)stack.ss_sp + gone, stack.ss_size - kept - gone);
    }
}

static struct glh_thread_state *unused_record(void)
{
    GLH_EACH_LINKED (struct glh_thread_state, thread, &glh_threads) {
        int tid = GLH_LOAD(thread->tid);
        if (!GLH_LOAD(unused_count))
            break;
        if (tid == UNUSED && GLH_SWAP_IF(thread->tid, &tid, CLAIMED)) {
            GLH_ADD(unused_count, -1);
            return thread;
        }
    }
    return NULL;
}

void glh_thread_release(struct glh_thread_state *thread)
{
    thread->stack_bytes = 0;
    if (GLH_SWAP(thread->holds_timer, false))
        GLH_ADD(timer_count, -1);
    GLH_ADD(unused_count, 1);
    GLH_STORE(thread->tid, UNUSED);
}

static void release_the_dead(void)
{
    uint32_t living = 0;
    GLH_EACH_LINKED (struct glh_thread_state, thread, &glh_threads) {
        int tid = GLH_LOAD(thread->tid);
        if (tid > 0 && GLH_SYSCALL(__NR_tgkill, glh_process.pid, tid, 0) == -ESRCH &&
            GLH_SWAP_IF(thread->tid, &tid, CLAIMED)) {
            glh_drain_thread(thread, NULL);
            glh_sampler_stop(&thread->sampler);
            glh_heap_publish(thread);
            glh_thread_release(thread);
        } else {
            living += tid != UNUSED;
        }
    }
    GLH_STORE(living_count, GLH_MAX(living, 1));
}

static struct glh_thread_state *find_record(void)
{
    struct glh_thread_state *thread = unused_record();
    /* Looking only when the records have grown by half keeps the cost of a thread constant. */
    if (!thread && GLH_LOAD(glh_thread_record_count) < GLH_LOAD(living_count) * 3 / 2 + 2)
        thread = new_record();
    if (thread)
        return thread;
    release_the_dead();
    return unused_record() ?: new_record();
}

struct glh_thread_state *glh_thread_claim(void)
{
    struct glh_thread_state *thread = find_record();
    if (!thread) {
        glh_count(GLH_LOST_THREADS, 1);
        GLH_ADD(counted_refusals, 1);
    }
    return thread;
}

/* The limit on pending signals is one for all of a user's processes. */
static bool others_crowd_signals(uint64_t limit)
{
    static const char label[] = "\nSigQ:\t";
    char status[4096];
    if (limit >= SCARCE_SIGNALS || !glh_is_single_threaded() || glh_process.files_forbidden)
        return false;
    glh_read_small_file("/proc/self/status", status, sizeof status);
    const char *line = strstr(status, label), *digits = line ? line + strlen(label) : "";
    uint64_t queued;
    return glh_scan_digits(&digits, 10, &queued) && queued > limit / 4;
}

/* Each timer holds one of the program's pending signals. */
static bool take_timer(void)
{
    static uint32_t refusals;
    uint64_t limit = glh_limit(RLIMIT_SIGPENDING);
    uint32_t share = (uint32_t)GLH_MIN(limit / TIMER_SHARE, UINT32_MAX);
    if (others_crowd_signals(limit))
        return false;
    if (glh_next_id(&timer_count, share))
        return true;
    /* Looking costs a system call a thread, so with many it is done seldom. */
    if (GLH_ADD(refusals, 1) % (glh_thread_records() / 64 + 1) == 0)
        release_the_dead();
    return glh_next_id(&timer_count, share);
}

static void start_sampler(void *record)
{
    struct glh_thread_state *thread = record;
    glh_signal_keep();
    thread->holds_timer = take_timer();
    if (thread->holds_timer && glh_sampler_start(&thread->sampler))
        return;
    glh_count(GLH_LOST_THREADS, 1);
    glh_output_want();
}

static void start_sampling(struct glh_thread_state *thread)
{
    int tid = (int)GLH_SYSCALL(__NR_gettid);
    thread->random = glh_mix(glh_ticks() ^ (uint64_t)tid << 32) | 1;
    thread->announced = thread->in_handler = false;
    GLH_STORE(thread->tid, tid);
    if (glh_process.extras & GLH_SIMULATED)
        return;
    uint64_t mask = glh_block_signals();
    glh_alternate_stack_install(thread);
    glh_on_work_stack(start_sampler, thread);
    glh_restore_signals(glh_bus_open_mask(mask) & ~glh_signal_bit(GLH_SIGNAL));
}

void glh_thread_begin(struct glh_thread_state *thread)
{
    thread->hook = NULL;
    for (unsigned table = 0; table < GLH_TAG_TABLES; table++)
        thread->near[table].start = UINTPTR_MAX;
    thread->window = thread->handler_window = glh_own_stack_window(thread->stack_bytes);
    thread->thread_pointer = glh_thread_pointer();
    thread->programs_alternate_stack = (stack_t){.ss_flags = SS_DISABLE};
    thread->stack_was_armed = thread->stack_is_taken = false;
    thread->yielded_to = NULL;
    glh_self = thread;
    glh_bus_begin_thread();
    start_sampling(thread);
}

struct glh_thread_state *glh_thread_current(void)
{
    if (!glh_process_ready())
        return NULL;
    if (glh_self || went_without || !glh_process_ready_here())
        return glh_self;
    struct glh_thread_state *thread = find_record();
    went_without = !thread;
    if (thread)
        glh_thread_begin(thread);
    /* Its creator may have counted it. */
    if (!thread && !glh_next_id(&claimed_refusals, GLH_LOAD(counted_refusals)))
        glh_count(GLH_LOST_THREADS, 1);
    return thread;
}

void glh_threads_after_fork(void)
{
    living_count = 1;
    unused_count = timer_count = counted_refusals = claimed_refusals = 0;
    went_without = false;
    glh_sampling_after_fork();
    GLH_EACH_LINKED (struct glh_thread_state, thread, &glh_threads) {
        /* The timers and rings are the parent's: forget them, and never release them. */
        thread->sampler = (struct glh_sampler){0};
        thread->growth = thread->least_growth = thread->most_growth = 0;
        thread->tid = UNUSED;
        thread->stack_bytes = 0;
        unused_count += thread != glh_self;
        thread->holds_timer = false;
        thread->in_handler = thread->on_work_stack = false;
        GLH_SYSCALL(__NR_madvise, &thread->stack_cache,
                    sizeof *thread - offsetof(struct glh_thread_state, stack_cache), MADV_DONTNEED);
    }
    if (glh_self)
        start_sampling(glh_self);
}

void glh_threads_stop(void)
{
    GLH_EACH_LINKED (struct glh_thread_state, thread, &glh_threads) {
        for (int tries = 0; thread != glh_self && tries < STOP_PATIENCE &&
                            (GLH_LOAD(thread->in_handler) || GLH_LOAD(thread->on_work_stack));
             tries++)
            glh_sleep_ns(GLH_MILLISECOND / 10);
        if (thread == glh_self || !GLH_LOAD(thread->in_handler))
            glh_sampler_stop(&thread->sampler);
    }
}
