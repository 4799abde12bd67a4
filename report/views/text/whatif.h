#pragma once
#include "report/analysis/compare/whatif/prediction.h"
#include "report/views/common/terminal.h"

void glh_view_whatif(const struct glh_terminal *terminal, const glh_whatif *whatif);
