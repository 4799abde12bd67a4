/* What the library keeps for each thread. */
#pragma once
#include <signal.h>

#include "preload/core/blocks.h"
#include "preload/core/paged.h"
#include "preload/core/thread_tables.h"
#include "sampler/sampler.h"

struct glh_thread_state {
    struct glh_link link;
    const struct glh_hook_frame *hook; /* the allocation hook that the thread is inside */
    uint32_t hook_tag; /* has the context of the block that the allocator is working on */
    /* The heap's growth that is not yet in the process's total, and the bounds at which it is. */
    int64_t growth, least_growth, most_growth;
    struct glh_near_codes near[GLH_TAG_TABLES];

    int tid;                  /* or one of the values in thread.c */
    uint32_t unsettled_ticks; /* of its timer, since its tag cache was settled */
    uint32_t swing_bytes;     /* what it may add to its batch, since its growth keeps turning */
    bool was_shrinking;

    struct glh_stack_window window, handler_window;
    uintptr_t thread_pointer;
    uintptr_t name_page; /* the last one from which glheap.h passed a readable name */
    uint64_t random;
    bool in_handler, on_work_stack, announced;
    bool moves_block; /* it is within realloc; only with --leaks */
    bool holds_timer;
    /* The kernel disarms our alternate stack while a handler runs on it, and for good if that
     * handler never returns. It may be suspended there, so we must not arm the stack again. */
    bool stack_was_armed, stack_is_taken;
    stack_t own_alternate_stack;
    size_t unmapped_stack_bytes;      /* at its far end */
    stack_t programs_alternate_stack; /* what it believes it has, while ours is installed */
    void *yielded_to; /* the start of its alternate stack, while that is installed */
    size_t yielded_bytes;
    uint32_t is_starting;
    void *routine, *argument; /* for the thread to start with */
    size_t stack_bytes;       /* if its creator chose them */
    struct glh_sampler sampler;

    /* From here on, what a forked child must forget. */
    _Alignas(GLH_LARGEST_PAGE) struct glh_stack_cache stack_cache;
    struct glh_tag_cache tag_cache;
    GLH_PAGED(struct glh_owner_counters *, counters, GLH_CONTEXT_BITS, 9); /* by context */
    uint32_t small_blocks; /* the context of those under --min-block, or 0 */
    struct glh_probe_history probes;
    struct glh_trace trace;
};

/* Initial-exec, like all of ours: the other models can call malloc. */
extern GLH_PRIVATE __thread struct glh_thread_state *glh_self;

extern GLH_PRIVATE struct glh_link glh_threads;
extern GLH_PRIVATE uint32_t glh_thread_record_count;

/* At least as many as there are threads, and at least 1. */
uint32_t glh_thread_records(void);

/* Before glibc 2.32 only the threads that have a record count. */
static inline bool glh_is_single_threaded(void)
{
    extern char __libc_single_threaded __attribute__((weak));
    return &__libc_single_threaded ? __libc_single_threaded : glh_thread_records() <= 1;
}

/* Calls a function with signals blocked, on a stack with room for the decoder. The thread
 * must have a record. */
void glh_on_work_stack(void (*function)(void *), void *argument);

/* The work stack lies just below the record. */
static inline void *glh_work_stack_top(struct glh_thread_state *thread)
{
    return thread;
}
