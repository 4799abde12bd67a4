/* Exact counts for each context, kept in the recording itself as struct glh_owner_counters. A
 * thread has counters of its own, which need no atomics; when those would crowd the file, threads
 * share one for each context. */
#pragma once
#include "preload/core/output.h"
#include "preload/core/thread_state.h"
#include "preload/heap/contexts.h"

/* The thread's own counters for a context, if it has any. */
GLH_INLINE struct glh_owner_counters *glh_own_counters(const struct glh_thread_state *thread,
                                                       uint32_t context)
{
    struct glh_owner_counters **place = GLH_PAGED_FIND(thread->counters, context);
    return GLH_LIKELY(place) ? *place : NULL;
}

/* As glh_own_counters, but makes them if there is room. */
struct glh_owner_counters *glh_make_own_counters(struct glh_thread_state *thread,
                                                 struct glh_context *context);

/* The recording's peak_epoch, or one less while a new peak is being noted. */
extern GLH_PRIVATE uint32_t glh_peak_epoch;

/* Before the first change since the heap's peak, notes what the counters held then. */
GLH_INLINE void glh_counters_keep_peak(struct glh_owner_counters *counters)
{
    uint32_t epoch = __atomic_load_n(&glh_peak_epoch, __ATOMIC_RELAXED);
    if (GLH_UNLIKELY(counters->peak_epoch != epoch)) {
        counters->bytes_at_peak = counters->bytes - counters->freed_bytes;
        counters->peak_epoch = epoch;
    }
}

GLH_INLINE void glh_counters_add_blocks(struct glh_owner_counters *counters, uint64_t count,
                                        uint64_t bytes)
{
    glh_counters_keep_peak(counters);
    counters->allocations += count;
    counters->bytes += count * bytes;
    int64_t held = (int64_t)(counters->bytes - counters->freed_bytes);
    if (GLH_UNLIKELY(held > (int64_t)counters->most_bytes))
        counters->most_bytes = (uint64_t)held;
}

GLH_INLINE void glh_counters_remove_blocks(struct glh_owner_counters *counters, uint64_t count,
                                           uint64_t bytes)
{
    glh_counters_keep_peak(counters);
    counters->frees += count;
    counters->freed_bytes += count * bytes;
}

/* Adds to a context's counts, modulo 2^64, in any counters that the thread (or NULL) can have.
 * False if the context is inherited, and so not counted, or if there is no room. */
bool glh_counters_change(struct glh_thread_state *thread, uint32_t context, int64_t allocations,
                         int64_t bytes, int64_t frees, int64_t freed_bytes);

void glh_counters_start(void);

/* What the counters hold now is what they held at the heap's peak. */
void glh_counters_note_peak(void);

/* For heap.c: the counters are numbered from 1. An entry may be NULL. */
uint32_t glh_counters_total(void);
const struct glh_owner_counters *glh_counters_at(uint32_t number);
