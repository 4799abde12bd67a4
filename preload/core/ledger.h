/* Keeps the files of a run within --max-files and --max-total. Safe in a signal handler. */
#pragma once
#include "format/writer.h"
#include "preload/core/base.h"

bool glh_ledger_start(void);

/* Enters a file that is about to be made, and has its writer pay as it grows. False if the run has
 * no room for it, which only happens to a process with lazy output. */
bool glh_ledger_add_file(struct glh_writer *writer);
void glh_ledger_remove_file(struct glh_writer *writer);

/* How many samples earn a file now. */
uint64_t glh_ledger_price(void);

void glh_ledger_turn_away(void);

/* Returns how many were turned away since any process last asked. The caller must store that. */
uint64_t glh_ledger_collect(void);
