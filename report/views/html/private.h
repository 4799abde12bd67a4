/* The parts of the page's data. Only the scripts in page/ read it, so it may change with them.
 * Each function that returns JSON returns a new reference. */
#pragma once
#include "report/views/common/phrases.h"
#include "report/views/html/html.h"
#include "report/views/json/json.h"

/* The most that each part of one profile may take. A page holds at most two profiles. */
enum {
    GLH_HTML_ROWS_BYTES = 1200 * 1000,
    GLH_HTML_DETAILS_BYTES = 2200 * 1000,
    GLH_HTML_FLAME_BYTES = 600 * 1000,
};

/* What `value` takes in the page. */
size_t glh_html_bytes(const json_t *value);

/* Any bytes, cut short if they are very many; null for NULL. */
json_t *glh_html_text(const char *text);
json_t *glh_html_location(const struct glh_location *location);

/* An index into the page's objects, which may end before it; null for NULL. */
json_t *glh_html_reference(const glh_object *object);

/* Sets "objects" and "left_out". */
void glh_html_add_objects(json_t *page, const glh_profile *profile, glh_sources *sources);

/* `paths` are the object's, costliest first. */
json_t *glh_html_detail(const glh_profile *profile, const glh_object *object,
                        const GPtrArray *paths, glh_sources *sources);
json_t *glh_html_source(const glh_profile *profile, const glh_object *object, glh_sources *sources);
json_t *glh_html_map(const glh_object *object);
json_t *glh_html_heap(const glh_profile *profile);
json_t *glh_html_flame(const glh_profile *profile);
json_t *glh_html_caches(const glh_profile *profile);
