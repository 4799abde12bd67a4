/* perf events on other processes' threads, which the threads and children that they start inherit.
 * The kernel allows that only for an event on one CPU, so each thread has one on each. */
#pragma once
#include <sys/types.h>

#include "import/perf/order.h"
#include "sampler/choice.h"

typedef struct glh_watch glh_watch;

/* Borrows `choice`. With `on_exec`, a thread is sampled from its next exec. */
glh_watch *glh_watch_new(const struct glh_choice *choice, bool on_exec);
void glh_watch_free(glh_watch *watch);

/* Returns 0 or an errno; `is_mapping` tells whether it was the ring that failed. */
int glh_watch_add(glh_watch *watch, pid_t tid, bool *is_mapping);
bool glh_watch_has(const glh_watch *watch, pid_t tid);

/* The event and the process of a sample's record. A thread that starts while its parent's events
 * are opened can get two sets: NULL for a sample of the second. */
const struct glh_perf_event *glh_watch_event_of(glh_watch *watch,
                                                const struct perf_event_header *record, pid_t *pid);

/* The thread has ended, and its ID may come again. */
void glh_watch_forget(glh_watch *watch, pid_t tid);

/* Empties the rings, as one round. */
void glh_watch_drain(glh_watch *watch, struct glh_perf_order *order);

/* How long the rings can be left. */
uint64_t glh_watch_interval_ns(const glh_watch *watch);
