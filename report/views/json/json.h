/* The JSON that docs/json.md describes. */
#pragma once
#include <jansson.h>

#include "report/analysis/compare/comparison.h"
#include "report/analysis/compare/gate.h"

/* Each returns a new reference. */
json_t *glh_json_profile(const glh_profile *profile);
json_t *glh_json_profile_with(const glh_profile *profile, const GPtrArray *chosen);
json_t *glh_json_objects(const glh_profile *profile, const GPtrArray *objects);
json_t *glh_json_comparison(const glh_comparison *comparison);
json_t *glh_json_object(const glh_profile *profile, const glh_object *object);
json_t *glh_json_run(const glh_profile *profile); /* the source, totals and warnings */
json_t *glh_json_diff(const glh_diff *diff, const glh_gate *gate); /* NULL: no gate */
json_t *glh_json_findings(const glh_profile *profile);
json_t *glh_json_leak_scan(const glh_profile *profile);  /* of a profile that has one */
json_t *glh_json_simulation(const glh_profile *profile); /* NULL for another source */
json_t *glh_json_numa(const struct glh_numa *numa);
json_t *glh_json_usage(const glh_object *object);
json_t *glh_json_members(const GPtrArray *members); /* their names */
json_t *glh_json_heap_view(const glh_profile *profile);
json_t *glh_json_growing(const glh_profile *profile);
json_t *glh_json_heap(const struct glh_heap_counts *heap);
json_t *glh_json_levels(const glh_profile *profile, const struct glh_costs *costs);
json_t *glh_json_level_counts(bool is_simulated, const uint64_t counts[GLH_LEVEL_COUNT]);
json_t *glh_json_location(const struct glh_location *location); /* null for NULL */
json_t *glh_json_text(const char *text);                        /* of any bytes; null for NULL */
json_t *glh_json_count(uint64_t count);
json_t *glh_json_real(double number); /* null unless it is finite */

/* These add members to `row`. */
void glh_json_set_costs(json_t *row, const glh_profile *profile, const struct glh_costs *costs);
void glh_json_set_frames(json_t *row, const struct glh_location *leaf,
                         const struct glh_stack *stack);
void glh_json_set_allocation_stacks(json_t *row, const glh_object *object);
void glh_json_set_access_stacks(json_t *row, const GArray *stacks); /* of glh_access_stacks */
void glh_json_set_leaks(json_t *row, const struct glh_leak_total leaks[GLH_LEAK_KIND_COUNT]);

/* Prints on stdout, and takes the reference. */
void glh_json_print(json_t *value);
