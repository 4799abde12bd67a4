/* The life of a thread's record. Nothing happens when a thread exits: a later one finds that it is
 * dead and takes its record over, counters and all. */
#pragma once
#include "preload/core/start.h"

/* A record for a thread that is about to start, or NULL, which is counted. */
struct glh_thread_state *glh_thread_claim(void);
void glh_thread_release(struct glh_thread_state *thread);

/* Makes the record the calling thread's own, and starts sampling. */
void glh_thread_begin(struct glh_thread_state *thread);

/* In a new child, only the calling thread is left. */
void glh_threads_after_fork(void);

/* Stops every thread's sampler. Their handlers must already see that the library has stopped. */
void glh_threads_stop(void);

/* Gives back the memory that the records should not take under this limit. */
void glh_threads_fit(uint64_t limit);
