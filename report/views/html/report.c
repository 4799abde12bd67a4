/* The report's JSON, with as many objects and rows as the page has room for. */
#include "report/analysis/build/leaks.h"
#include "report/views/html/private.h"

enum { MOST_OBJECTS = 3000, MOST_ROWS = 1024, FEWEST_ROWS = 8, MOST_ROWS_OF_AN_OBJECT = 300 };

static const char *const details[] = {"fields",        "lines",  "stacks",
                                      "access_stacks", "layout", "usage"};

static double leaked_bytes(const struct glh_leak_total *leaks)
{
    return (double)glh_leaked(leaks).bytes + (double)leaks[GLH_LEAK_POSSIBLE].bytes;
}

/* Its largest part in anything that a tab ranks by. */
static double importance(const glh_profile *profile, const glh_object *object)
{
    const double parts[] = {
        object->costs.share,
        glh_ratio((double)object->heap.bytes_at_peak, (double)profile->heap.peak_bytes),
        glh_ratio((double)object->heap.allocations, (double)profile->heap.allocations),
        glh_ratio(leaked_bytes(object->leaks), leaked_bytes(profile->leaks)),
    };
    return MAX(MAX(parts[0], parts[1]), MAX(parts[2], parts[3]));
}

static int most_important_first(const void *one, const void *other, void *profile)
{
    return GLH_ORDER(importance(profile, *(glh_object *const *)other),
                     importance(profile, *(glh_object *const *)one));
}

/* Takes `value` out of the budget, or empties the budget if it does not fit. */
static bool afford(const json_t *value, size_t *budget)
{
    size_t bytes = glh_html_bytes(value);
    bool fits = bytes <= *budget;
    *budget = fits ? *budget - bytes : 0;
    return fits;
}

json_t *glh_html_take_details(json_t *row)
{
    json_t *taken = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(details); i++) {
        json_object_set(taken, details[i], json_object_get(row, details[i]));
        json_object_del(row, details[i]);
    }
    return taken;
}

static json_t *objects_that_fit(const glh_profile *profile, const GPtrArray *objects, json_t *rows,
                                glh_sources *sources)
{
    json_t *kept = json_array();
    size_t row_budget = GLH_HTML_ROWS_BYTES, detail_budget = GLH_HTML_DETAILS_BYTES;
    for (guint i = 0; i < objects->len; i++) {
        json_t *row = json_array_get(rows, i);
        glh_html_trim(row, MOST_ROWS_OF_AN_OBJECT);
        json_auto_t *detail = glh_html_take_details(row);
        if (!afford(row, &row_budget))
            break;
        json_array_append(kept, row);
        if (!detail_budget)
            continue;
        json_object_set_new(detail, "map", glh_html_map(objects->pdata[i]));
        json_object_set_new(detail, "source", glh_html_source(profile, objects->pdata[i], sources));
        if (afford(detail, &detail_budget))
            json_object_update(row, detail);
    }
    return kept;
}

json_t *glh_html_report(const glh_profile *profile, glh_sources *sources)
{
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    g_ptr_array_extend(objects, profile->objects, NULL, NULL);
    g_ptr_array_sort_with_data(objects, most_important_first, (void *)profile);
    g_ptr_array_set_size(objects, (int)MIN(objects->len, MOST_OBJECTS));

    json_t *report = glh_json_profile_with(profile, objects);
    json_t *kept = objects_that_fit(profile, objects, json_object_get(report, "objects"), sources);
    json_object_del(report, "objects");
    json_t *misses = json_object_get(json_object_get(report, "simulation"), "misses");
    for (size_t i = 0; i < json_array_size(misses); i++) /* the chart of the sets has these */
        json_object_del(json_array_get(misses, i), "set_misses");
    size_t most = MOST_ROWS;
    do
        glh_html_trim(report, most);
    while (glh_html_bytes(report) > GLH_HTML_LISTS_BYTES && (most /= 2) >= FEWEST_ROWS);
    size_t left_out = profile->objects->len - json_array_size(kept);
    if (left_out)
        json_object_set_new(report, "objects_left_out", glh_json_count(left_out));
    json_object_set_new(report, "objects", kept);
    return report;
}
