/* The text and the JSON of `glheap diff`. */
#pragma once
#include <jansson.h>

#include "report/analysis/compare/diff.h"
#include "report/views/common/terminal.h"

void glh_view_diff(const struct glh_terminal *terminal, const glh_diff *diff, guint top);

/* A new sentence that gives the verdict and, for a rise, names the objects responsible. */
char *glh_diff_verdict_text(const glh_diff *diff, double limit_percent);

/* `limit_percent` is NULL if there is no gate. */
json_t *glh_json_diff(const glh_diff *diff, const double *limit_percent);
