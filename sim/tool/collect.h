/* Callgrind's ways of choosing what is counted: --toggle-collect, and the client requests of
 * callgrind.h. */
#pragma once
#include "sim/tool/run.h"

/* `pattern` may have * and ?. */
void glh_collect_add_function(const char *pattern);
bool glh_collect_has_functions(void);

/* Whether a chosen function starts at this address. */
bool glh_collect_is_toggle(uint64_t address);

/* The running thread has left its innermost chosen function once its stack pointer is higher. */
extern uint64_t glh_collect_limit;

/* These two need the events so far to have been simulated. */
void glh_collect_enter(uint64_t function, uint64_t stack_pointer);
void glh_collect_leave(uint64_t stack_pointer);

/* Call when another thread is to run. */
void glh_collect_switch_thread(void);

/* Says which of the chosen functions never ran. */
void glh_collect_finish(void);

/* A dump names what was written to the recording since the last one, and a zero erases it. Call
 * glh_collect_mark after either, and for a new recording. */
void glh_collect_name_written(uint32_t phase);
void glh_collect_erase_written(void);
void glh_collect_mark(void);
