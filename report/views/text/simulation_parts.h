/* The sections of report/views/text/simulation.h. */
#pragma once
#include "report/analysis/sim/simulation.h"
#include "report/views/text/report_parts.h"
#include "report/views/text/simulation.h"

/* "L1", "L2" and "L3". */
extern const char *const glh_cache_heads[GLH_SIM_DRAM];

void glh_section_explanation(const struct glh_page *page);
void glh_section_calls(const struct glh_page *page);
