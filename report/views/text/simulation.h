/* What a report adds for a simulation. These print nothing for a profile of another source. */
#pragma once
#include <jansson.h>

#include "report/analysis/profile/profile.h"
#include "report/views/common/terminal.h"

/* The caches and their totals, whatever --explain and --calls counted, and the model's limits. */
void glh_view_simulation(const struct glh_terminal *terminal, const glh_profile *profile,
                         guint top);

/* Sentences on what the model charges and what it leaves out, as a new string. */
char *glh_simulation_limits(const struct glh_simulation *simulation);

/* Why one object missed, by line, and what evicted it. */
void glh_view_simulated_object(const struct glh_terminal *terminal, const glh_profile *profile,
                               const glh_object *object, guint top);

/* The report's member "simulation": a new reference, or NULL for another source. */
json_t *glh_simulation_json(const glh_profile *profile);
