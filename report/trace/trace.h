/* Turns the events of one traced process into the lines of Gleipnir's format. */
#pragma once
#include "format/trace_events.h"
#include "report/symbols/symbols.h"

typedef struct glh_trace_view glh_trace_view;

/* Borrows the symbolizer. With a `function`, only that one's accesses are written. With
 * `names_members`, an access to a heap block has its path in place of its offset. */
glh_trace_view *glh_trace_view_new(glh_symbolizer *symbolizer, const char *function,
                                   bool names_members);

/* For a forked child, which inherits the modules and the blocks. */
glh_trace_view *glh_trace_view_copy(const glh_trace_view *parent);
void glh_trace_view_free(glh_trace_view *view);

/* Appends the event's lines, if any, and returns whether it wrote an access. */
bool glh_trace_view_add(glh_trace_view *view, uint32_t pid, const struct glh_trace_event *event,
                        GString *text);
