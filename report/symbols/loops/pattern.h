/* Answers about one access from a flow, and the form in which they are packed. */
#pragma once
#include "report/symbols/flow/dataflow.h"
#include "report/symbols/loops/shape.h"

/* False if no access of the trace's innermost function starts at `instruction`. */
bool glh_pattern_from_dataflow(struct glh_dataflow *flow, uint64_t instruction,
                               struct glh_access_shape *shape);

/* Finds the answer that was kept for a path. Unless `exactly`, one for other callers will do. */
bool glh_pattern_recall(glh_binary *binary, const struct glh_access_path *path, bool exactly,
                        struct glh_access_shape *shape);
void glh_pattern_remember(glh_binary *binary, const struct glh_access_path *path,
                          const struct glh_access_shape *shape);
