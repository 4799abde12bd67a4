/* Measured beside simulated, for a terminal. */
#pragma once
#include "report/analysis/comparison.h"
#include "report/views/terminal.h"

void glh_view_comparison(const struct glh_terminal *terminal, const glh_comparison *comparison,
                         guint top);
