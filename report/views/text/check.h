#pragma once
#include "report/analysis/check/check.h"
#include "report/views/common/terminal.h"

/* `glheap check`'s errors, then those that are uncertain, and the notes. */
void glh_view_check(const struct glh_terminal *terminal, const glh_check *check);
