/* Valgrind keeps registers in memory. A read of a whole vector after a write to a part of it waits
 * until that write has reached the real cache, which can double the time of a numeric loop. */
#pragma once
#include "sim/tool/host/core.h"

/* Adds a statement to a block; a write to a part of a vector register, as one to all of it. */
void glh_add_widened(IRSB *block, IRStmt *statement);
