/* The only calls that go up the layers: process.c and thread.c define them. */
#pragma once
#include "preload/core/thread_state.h"

/* Starts the library, or restarts it in a new child, if that is due. True if it is recording.
 * Never the first call from mmap: a program's own malloc may be holding its lock. */
bool glh_process_ready(void);

/* As glh_process_ready, but false in a child of vfork, which shares our memory. */
bool glh_process_ready_here(void);

/* Stops recording for good; the hooks only forward from now on. `why` goes in the report. */
void glh_process_disable(const char *why);

/* The calling thread's record, which is made if need be. NULL if the library is not recording, or
 * has no room. */
struct glh_thread_state *glh_thread_current(void);
