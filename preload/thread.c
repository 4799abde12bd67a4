#include "preload/thread.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>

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
    LEAST_ALTERNATE_STACK_BYTES = 256 * 1024,
    STOP_PATIENCE = 1000,
};

static __thread bool went_without;
static uint32_t living_count = 1;

static struct glh_thread_state *new_record(void)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    GLH_SYSCALL(__NR_prlimit64, 0, RLIMIT_AS, NULL, &limit);
    size_t stack_bytes = GLH_MIN(ALTERNATE_STACK_BYTES, glh_page_down(limit.rlim_cur / 1024));
    stack_bytes = GLH_MAX(stack_bytes, LEAST_ALTERNATE_STACK_BYTES);
    size_t below = glh_page_bytes() + stack_bytes + WORK_STACK_BYTES;
    if (!glh_next_id(&glh_thread_record_count, GLH_MAX_THREADS))
        return NULL;
    char *memory = glh_map(below + sizeof(struct glh_thread_state));
    if (!memory) {
        GLH_ADD(glh_thread_record_count, -1);
        return NULL;
    }
    GLH_SYSCALL(__NR_mprotect, memory, glh_page_bytes(), PROT_NONE);
    struct glh_thread_state *thread = (struct glh_thread_state *)(memory + below);
    thread->tid = CLAIMED;
    thread->own_alternate_stack =
        (stack_t){.ss_sp = memory + glh_page_bytes(), .ss_size = stack_bytes};
    glh_push(&glh_threads, &thread->link);
    return thread;
}

static struct glh_thread_state *unused_record(void)
{
    GLH_EACH_LINKED (struct glh_thread_state, thread, &glh_threads) {
        int tid = GLH_LOAD(thread->tid);
        if (tid == UNUSED && GLH_SWAP_IF(thread->tid, &tid, CLAIMED))
            return thread;
    }
    return NULL;
}

void glh_thread_release(struct glh_thread_state *thread)
{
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

struct glh_thread_state *glh_thread_claim(void)
{
    struct glh_thread_state *thread = unused_record();
    /* Looking only when the records have grown by half keeps the cost of a thread constant. */
    if (!thread && GLH_LOAD(glh_thread_record_count) >=
                       GLH_MIN(GLH_LOAD(living_count) * 3 / 2 + 2, GLH_MAX_THREADS)) {
        release_the_dead();
        thread = unused_record();
    }
    return thread ? thread : new_record();
}

static void start_sampler(void *record)
{
    struct glh_thread_state *thread = record;
    glh_signal_keep();
    if (!glh_sampler_start(&thread->sampler))
        glh_count(GLH_LOST_THREADS, 1);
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
    glh_restore_signals(mask & ~(1ULL << (GLH_SIGNAL - 1)));
}

void glh_thread_begin(struct glh_thread_state *thread)
{
    thread->hook = NULL;
    thread->window = thread->handler_window = glh_own_stack_window();
    thread->thread_pointer = glh_thread_pointer();
    thread->programs_alternate_stack = (stack_t){.ss_flags = SS_DISABLE};
    glh_self = thread;
    start_sampling(thread);
}

struct glh_thread_state *glh_thread_current(void)
{
    if (!glh_process_ready())
        return NULL;
    if (glh_self || went_without || !glh_process_ready_here())
        return glh_self;
    struct glh_thread_state *thread = glh_thread_claim();
    went_without = !thread;
    if (thread)
        glh_thread_begin(thread);
    else
        glh_count(GLH_LOST_THREADS, 1);
    return thread;
}

void glh_threads_after_fork(void)
{
    living_count = 1;
    went_without = false;
    glh_sampling_after_fork();
    GLH_EACH_LINKED (struct glh_thread_state, thread, &glh_threads) {
        /* The timers and rings are the parent's: forget them, and never release them. */
        thread->sampler = (struct glh_sampler){0};
        thread->growth = thread->least_growth = thread->most_growth = 0;
        thread->tid = UNUSED;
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
