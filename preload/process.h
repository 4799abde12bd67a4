/* The life of the library in one process: start-up, fork and exit. */
#pragma once
#include "preload/core/start.h"
#include "preload/core/state.h"

/* Gives the recording its file now, before the program does something that could prevent it. */
void glh_process_keep_output(void);

/* Brings the recording up to date before an exit or an exec. */
void glh_process_flush(void);

/* At an exit. See glh_save_exit_context. */
struct glh_exit_context;
void glh_process_end(const struct glh_exit_context *exit_context);
