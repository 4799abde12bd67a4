/* Turns a change into the mapping of addresses that the simulator applies. */
#pragma once
#include "report/analysis/compare/whatif/change.h"

/* An object that a change applies to. */
struct glh_changed_object {
    const glh_object *object;
    struct glh_mapping mapping;
};

/* A new array of them, never empty. Fails with the cause if the change applies to no object. */
GArray *glh_change_apply(const glh_relayout *change, const glh_profile *profile, GError **error);

/* A new array of struct glh_plan for a process that is still running. Fails only for a change that
 * the rest of the run cannot make possible. */
GArray *glh_plans_so_far(const GPtrArray *changes, const glh_recording *recording, GError **error);
