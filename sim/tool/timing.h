/* The caches see every access, but the core sees only short stretches of a long run, each of which
 * stands for the gap round it. That keeps --timing within twice the time of a plain simulation. */
#pragma once
#include "sim/tool/paths.h"

/* What an exit of a superblock adds to the cursor: one event while a batch is timed, else 0. */
extern uint64_t glh_path_event_bytes;

/* `option` is the values of struct glh_latencies between commas, or NULL. */
void glh_timing_start(const char *option);

/* The first decides whether a batch is timed. */
void glh_timing_begin_batch(void);
void glh_timing_end_batch(uint64_t accesses);

/* For the events of a timed batch. */
void glh_timing_access(struct glh_access_counts *row, uint64_t address, struct glh_outcome outcome);
void glh_timing_path(const struct glh_sim_event *event);
