/* The part of a long run that is simulated: one phase, or so many accesses after so many. */
#pragma once
#include "sim/tool/run.h"

struct glh_window_options {
    const char *phase, *skip, *limit; /* each may be NULL */
};

void glh_window_start(struct glh_window_options options);
void glh_window_enter_phase(const char *name);

/* Whether to simulate the next batch. Count each batch afterwards, simulated or not. */
bool glh_window_is_open(void);
void glh_window_count(uint64_t accesses);

/* Once the limit is reached, notes that in the recording and returns true. */
bool glh_window_close(void);
