/* `glheap heap --json`. */
#include "report/analysis/profile/heap.h"
#include "report/views/json/json.h"

static json_t *identity_of(const glh_object *object)
{
    return json_pack("{so so so ss so so}", "name", glh_json_text(object->name), "label",
                     glh_json_text(object->label), "index", glh_json_count(object->index), "kind",
                     glh_object_kind_name(object->kind), "site", glh_json_location(object->site),
                     "type", glh_json_text(object->type ? object->type->name : "unknown"));
}

json_t *glh_json_growing(const glh_profile *profile)
{
    g_autoptr(GArray) growing = glh_heap_growth(profile);
    json_t *rows = json_array();
    GLH_EACH (const struct glh_growth, growth, growing) {
        const struct glh_heap_counts *heap = &growth->object->heap;
        json_t *row = identity_of(growth->object);
        json_object_update_new(row, json_pack("{so so so so}", "bytes_per_hour",
                                              growth->bytes_per_hour > 0
                                                  ? glh_json_real(growth->bytes_per_hour)
                                                  : json_null(),
                                              "most_bytes", glh_json_count(growth->most_bytes),
                                              "live_blocks", glh_json_count(heap->live_blocks),
                                              "live_bytes", glh_json_count(heap->live_bytes)));
        json_array_append_new(rows, row);
    }
    return rows;
}

static json_t *series_of(const glh_profile *profile)
{
    g_autoptr(GArray) series = glh_heap_series(profile);
    json_t *rows = json_array();
    GLH_EACH (const struct glh_snapshot, snapshot, series)
        json_array_append_new(rows, json_pack("{sf so}", "seconds", (double)snapshot->time_ns / 1e9,
                                              "live_bytes", glh_json_count(snapshot->live_bytes)));
    return rows;
}

json_t *glh_json_heap_view(const glh_profile *profile)
{
    json_t *objects = json_array();
    GLH_EACH_POINTER (const glh_object, object, profile->objects) {
        if (!object->heap.allocations)
            continue;
        json_t *row = identity_of(object);
        json_object_update_new(row, glh_json_heap(&object->heap));
        json_array_append_new(objects, row);
    }
    json_t *root = glh_json_run(profile), *heap = glh_json_heap(&profile->heap);
    json_object_set_new(heap, "peak_seconds", json_real((double)profile->peak_ns / 1e9));
    json_object_update_new(root, json_pack("{so so so so}", "heap", heap, "growing",
                                           glh_json_growing(profile), "objects", objects, "series",
                                           series_of(profile)));
    return root;
}
