/* The size of the heap: its peak, and a series of snapshots that halves when it is full. */
#pragma once
#include "preload/core/thread_state.h"

void glh_heap_start(void);

/* Adds the thread's growth to the total, and notes a new peak. Threads do so in batches, so that
 * they seldom touch a shared line. The caller is the thread, or the thread is dead. */
GLH_RARE void glh_heap_publish(struct glh_thread_state *thread);

/* Bytes have moved between contexts: if the heap is at its peak, the peak shows them moved. */
void glh_heap_renew_peak(struct glh_thread_state *thread);

/* Takes a snapshot if one is due. Cheap if not, and safe in a signal handler. */
void glh_heap_tick(void);

void glh_heap_snapshot(void);

/* After the block's counters have grown. */
GLH_INLINE void glh_heap_grow(struct glh_thread_state *thread, uint64_t bytes)
{
    thread->growth += (int64_t)bytes;
    if (GLH_UNLIKELY(thread->growth > thread->most_growth))
        glh_heap_publish(thread);
}

/* Before the block's counters shrink, so that a snapshot still shows what stood until now. */
GLH_INLINE void glh_heap_shrink(struct glh_thread_state *thread, uint64_t bytes)
{
    thread->growth -= (int64_t)bytes;
    if (GLH_UNLIKELY(thread->growth < thread->least_growth))
        glh_heap_publish(thread);
}
