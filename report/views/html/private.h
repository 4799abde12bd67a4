/* What the page adds to the report's JSON: charts and source text. Only the scripts in page/ read
 * these, so they may change with them. Each function that returns JSON returns a new reference. */
#pragma once
#include "report/views/html/html.h"
#include "report/views/json/json.h"

/* The most that each part of one profile may take. A page holds at most two profiles. */
enum {
    GLH_HTML_ROWS_BYTES = 1300 * 1000,
    GLH_HTML_DETAILS_BYTES = 1700 * 1000,
    GLH_HTML_LISTS_BYTES = 700 * 1000,
    GLH_HTML_FLAME_BYTES = 600 * 1000,
};

/* Appends JSON that is safe inside a script element. */
void glh_html_append(GString *page, const json_t *value);

/* What `value` takes in the page. */
size_t glh_html_bytes(const json_t *value);

/* Any bytes, cut short if they are very many; null for NULL. */
json_t *glh_html_text(const char *text);

/* Cuts every text short, and every list of records to `most`. A list "rows" that loses some gets
 * a sibling "rows_left_out". */
void glh_html_trim(json_t *value, size_t most);

/* An object's index, which the page may not list; null for NULL. */
json_t *glh_html_reference(const glh_object *object);

/* The report's JSON, cut down to fit. An object with all its members also has "map" and "source".
 */
json_t *glh_html_report(const glh_profile *profile, glh_sources *sources);

/* Takes the bulky members, which only its own view shows, out of an object's JSON. */
json_t *glh_html_take_details(json_t *row);

json_t *glh_html_source(const glh_profile *profile, const glh_object *object, glh_sources *sources);
json_t *glh_html_map(const glh_object *object);
json_t *glh_html_heap(const glh_profile *profile);
json_t *glh_html_flame(const glh_profile *profile);
json_t *glh_html_caches(const glh_profile *profile);
