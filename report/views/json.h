/* The JSON that docs/json.md describes. */
#pragma once
#include <jansson.h>

#include "report/analysis/comparison.h"

/* Each returns a new reference. */
json_t *glh_json_profile(const glh_profile *profile);
json_t *glh_json_comparison(const glh_comparison *comparison);
json_t *glh_json_object(const glh_profile *profile, const glh_object *object);
json_t *glh_json_groups(const glh_profile *profile, const GPtrArray *groups);
json_t *glh_json_location(const struct glh_location *location); /* null for NULL */
json_t *glh_json_text(const char *text);                        /* of any bytes; null for NULL */
json_t *glh_json_count(uint64_t count);
json_t *glh_json_real(double number); /* null unless it is finite */

/* Prints on stdout, and takes the reference. */
void glh_json_print(json_t *value);
