/* Watches a hierarchy, to tell why it misses. */
#pragma once
#include "sim/count/rows.h"
#include "sim/model/hierarchy.h"

struct glh_explainer;

/* Becomes the hierarchy's observer. */
struct glh_explainer *glh_explainer_new(struct glh_hierarchy *hierarchy);
void glh_explainer_free(struct glh_explainer *explainer);

/* Takes the place of glh_hierarchy_access. Object 0 is not counted. */
struct glh_outcome glh_explain_access(struct glh_explainer *explainer, glh_instruction_id place,
                                      glh_object_id object_id, uint64_t first, uint64_t last);

/* Writes what has been counted since the last time. */
void glh_explainer_flush(struct glh_explainer *explainer, struct glh_row_sink *sink);
