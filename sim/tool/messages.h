/* What the tool says on stderr. */
#pragma once
#include "sim/tool/host/core.h"

/* Tells of an instruction that Valgrind lacks, once, there and in the recording. */
void glh_say_undecodable(uint64_t address);

/* Rewrites one line now and then, once the run has proved long. */
void glh_progress_show(void);
void glh_progress_erase(void);
