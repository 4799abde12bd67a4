/* Counts the dynamic loader's work as it would be without our library.
 *
 * That work cannot be told apart afterwards, since each symbol is looked up in every library. So a
 * copy of the process loads the program without ours, sends its events, and ends before the first
 * constructor. Its events are simulated in place of the real loading. */
#pragma once
#include "sim/tool/modules.h"
#include "sim/tool/sites.h"

/* Call before the program's first instruction. Returns in both processes. */
void glh_loading_start(void);

/* Call for each call instruction, and before each superblock, that is translated. */
void glh_loading_note_call(uint64_t return_address);
void glh_loading_note_block(uint64_t address);

/* In the copy: takes the place of simulating. */
void glh_loading_send(const struct glh_sim_event *event, const struct glh_sim_event *end);

/* Ends the copy rather than let it make a system call that could have a lasting effect. */
void glh_loading_check_system_call(uint32_t call, const UWord *arguments);

/* Where the events that were received go. */
void glh_loading_observe(void (*simulate)(struct glh_sim_event event));
