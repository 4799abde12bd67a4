/* The table of objects, and the choice of those that get their details. */
#include <math.h>

#include "report/views/html/private.h"

enum { MOST_CONFLICTS = 8, MOST_THREADS_NAMED = 4 };

static json_t *level_costs(const struct glh_costs *costs)
{
    json_t *levels = json_object();
    for (int level = 0; level < GLH_LEVEL_COUNT; level++)
        if (costs->level_costs[level] > 0)
            json_object_set_new(levels, glh_level_key(level),
                                glh_json_real(costs->level_costs[level]));
    return levels;
}

static json_t *contender(const struct glh_contender *side)
{
    const struct glh_touch *touch = side->touch;
    g_autofree char *what = glh_touch_name(touch);
    g_autoptr(GString) threads = g_string_new(side->threads->len > 1 ? "threads" : "thread");
    for (guint i = 0; i < MIN(side->threads->len, MOST_THREADS_NAMED); i++) {
        const struct glh_group *thread = side->threads->pdata[i];
        g_string_append_printf(threads, "%s %s %" G_GUINT64_FORMAT, i ? "," : "", thread->name,
                               thread->number);
    }
    if (side->threads->len > MOST_THREADS_NAMED)
        g_string_append_printf(threads, " and %u more", side->threads->len - MOST_THREADS_NAMED);
    return json_pack("{so si sb so so}", "what", glh_html_text(what), "byte", side->byte_in_line,
                     "writes", side->writes, "line", glh_html_location(touch->line), "threads",
                     glh_html_text(threads->str));
}

static json_t *sharing_data(const struct glh_sharing *sharing)
{
    json_t *conflicts = json_array();
    GLH_EACH (struct glh_conflict, conflict, sharing->conflicts)
        if (json_array_size(conflicts) < MOST_CONFLICTS)
            json_array_append_new(conflicts, json_pack("{so s[oo]}", "samples",
                                                       glh_json_count(conflict->samples), "sides",
                                                       contender(&conflict->sides[0]),
                                                       contender(&conflict->sides[1])));
    return json_pack("{ss so so}", "kind", glh_sharing_name(sharing->kind), "cache_lines",
                     glh_json_count(sharing->cache_lines), "conflicts", conflicts);
}

static json_t *object_row(const glh_profile *profile, const glh_object *object)
{
    const struct glh_costs *costs = &object->costs;
    json_t *row =
        json_pack("{so ss so so so so so so so}", "name", glh_html_text(object->name), "kind",
                  glh_object_kind_name(object->kind), "type",
                  glh_html_text(object->type ? object->type->name : NULL), "site",
                  glh_html_location(object->site), "cost", glh_json_real(costs->cost), "share",
                  glh_json_real(costs->share), "margin", glh_json_real(costs->margin), "levels",
                  glh_json_levels(profile, costs), "level_costs", level_costs(costs));
    const struct {
        const char *name;
        uint64_t value;
    } counts[] = {
        {"samples", costs->samples},
        {"size", object->size},
        {"allocations", object->heap.allocations},
        {"bytes", object->heap.bytes},
        {"bytes_at_peak", object->heap.bytes_at_peak},
        {"live_bytes", object->heap.live_bytes},
        {"lost_bytes", object->leaks[GLH_LEAK_LOST].bytes},
        {"latency", llround(costs->mean_latency)},
        {"tlb_misses", costs->load_tlb_misses + costs->store_tlb_misses},
        {"hitm", costs->hitm},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        if (counts[i].value)
            json_object_set_new(row, counts[i].name, glh_json_count(counts[i].value));
    if (object->sharing.kind != GLH_SHARING_NOT_SEEN)
        json_object_set_new(row, "sharing", sharing_data(&object->sharing));
    return row;
}

/* Takes `value` out of the budget, if it fits. */
static bool afford(const json_t *value, size_t *budget)
{
    size_t bytes = glh_html_bytes(value);
    if (bytes > *budget)
        return false;
    *budget -= bytes;
    return true;
}

static void add_details(json_t *rows, const glh_profile *profile, glh_sources *sources)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    while (paths->len < json_array_size(rows))
        g_ptr_array_add(paths, g_ptr_array_new());
    GLH_EACH_POINTER (struct glh_path, path, profile->paths)
        if (path->touch->object->index < paths->len)
            g_ptr_array_add(paths->pdata[path->touch->object->index], path);

    size_t budget = GLH_HTML_DETAILS_BYTES;
    for (size_t i = 0; i < paths->len; i++) {
        json_auto_t *detail =
            glh_html_detail(profile, profile->objects->pdata[i], paths->pdata[i], sources);
        if (!afford(detail, &budget))
            return;
        json_object_set(json_array_get(rows, i), "detail", detail);
    }
}

void glh_html_add_objects(json_t *page, const glh_profile *profile, glh_sources *sources)
{
    json_t *rows = json_array();
    size_t budget = GLH_HTML_ROWS_BYTES;
    double listed_share = 0;
    GLH_EACH_POINTER (glh_object, object, profile->objects) {
        json_auto_t *row = object_row(profile, object);
        if (!afford(row, &budget))
            break;
        json_array_append(rows, row);
        listed_share += object->costs.share;
    }
    add_details(rows, profile, sources);
    json_object_set_new(page, "objects", rows);
    json_object_set_new(
        page, "left_out",
        json_pack("{so so}", "count", glh_json_count(profile->objects->len - json_array_size(rows)),
                  "share", glh_json_real(MAX(profile->total.share - listed_share, 0))));
}
