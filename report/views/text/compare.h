/* Measured beside simulated, for a terminal. */
#pragma once
#include "report/analysis/compare/comparison.h"
#include "report/views/common/terminal.h"

void glh_view_comparison(const struct glh_terminal *terminal, const glh_comparison *comparison,
                         guint top);
