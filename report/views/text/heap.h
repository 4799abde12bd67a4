/* The text of `glheap heap`. */
#pragma once
#include "report/analysis/profile/profile.h"
#include "report/views/common/terminal.h"

/* The chart, the objects at the peak, those allocated most often, and those that only grow. */
void glh_view_heap(const struct glh_terminal *terminal, const glh_profile *profile, guint top);

/* Live bytes over time, stacked by the first objects of `largest` (struct glh_holding). */
void glh_view_heap_chart(const struct glh_terminal *terminal, const glh_profile *profile,
                         const GArray *series, const GArray *largest);

/* What the chart draws the object at this index of `largest` with. */
const char *glh_chart_glyph(const struct glh_terminal *terminal, guint index);
enum glh_style glh_chart_style(guint index);
