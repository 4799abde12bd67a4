/* Translated code only appends events to a buffer. They are simulated in batches, by a loop that is
 * far tighter than anything Valgrind would generate. */
#pragma once
#include "sim/tool/sites.h"

enum { GLH_BATCH_EVENTS = 512, GLH_MAX_BLOCK_EVENTS = 4096 };

/* Each superblock starts by draining the buffer if the cursor has passed GLH_BATCH_EVENTS. */
extern struct glh_sim_event glh_events[GLH_BATCH_EVENTS + GLH_MAX_BLOCK_EVENTS];
extern struct glh_sim_event *glh_event_cursor;

/* Call whenever the program's code is about to run, and whenever it has stopped. So the buffer is
 * empty at every request, system call, signal and change of thread. */
void glh_events_start(void);
void glh_events_stop(void);

/* Both, between two superblocks. */
void glh_events_drain(void);

/* Simulates an event while the program's code is stopped. One with no site ends a series. */
void glh_events_add(struct glh_sim_event event);
