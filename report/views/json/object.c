/* One object as JSON. */
#include "report/views/json/json.h"

enum { MOST_STACKS = 4, MOST_CONFLICTS = 16 };

static json_t *field_name(const struct glh_field *field)
{
    return glh_json_text(field ? field->name : NULL);
}

static json_t *fields_of(const glh_profile *profile, const glh_object *object)
{
    json_t *fields = json_array();
    GLH_EACH_POINTER (const struct glh_group, group, object->fields) {
        const struct glh_field *field = group->field;
        double whole = object->costs.cost;
        json_array_append_new(
            fields, json_pack("{so so so so so so so}", "name", glh_json_text(group->name),
                              "offset", field ? glh_json_count(field->offset) : json_null(),
                              "bytes", field ? glh_json_count(field->bytes) : json_null(), "share",
                              glh_json_real(whole > 0 ? group->costs.cost / whole : 0), "cost",
                              glh_json_real(group->costs.cost), "samples",
                              glh_json_count(group->costs.samples), "levels",
                              glh_json_levels(profile, &group->costs)));
    }
    return fields;
}

static json_t *fields_touched(const struct glh_group *line)
{
    json_t *names = json_array();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GLH_EACH_POINTER (const struct glh_touch, touch, line->touches)
        if (touch->field && g_hash_table_add(seen, (void *)touch->field))
            json_array_append_new(names, field_name(touch->field));
    return names;
}

static json_t *lines_of(const glh_profile *profile, const glh_object *object)
{
    json_t *lines = json_array();
    GLH_EACH_POINTER (const struct glh_group, group, object->lines) {
        json_t *line = glh_json_location(group->location);
        glh_json_set_costs(line, profile, &group->costs);
        json_object_set_new(line, "fields", fields_touched(group));
        json_array_append_new(lines, line);
    }
    return lines;
}

json_t *glh_json_frames(const struct glh_stack *stack)
{
    json_t *frames = json_array();
    g_autoptr(GPtrArray) locations = g_ptr_array_new();
    glh_stack_expand(NULL, stack, locations);
    GLH_EACH_POINTER (const struct glh_location, location, locations) {
        g_autofree char *file = location->file ? g_path_get_basename(location->file) : NULL;
        g_autofree char *frame =
            file ? g_strdup_printf("%s (%s:%u)", location->function, file, location->line) : NULL;
        json_array_append_new(frames, glh_json_text(frame ?: location->function));
    }
    return frames;
}

static json_t *stacks_of(const glh_object *object)
{
    json_t *stacks = json_array();
    for (size_t i = 0; i < MIN(object->stacks->len, MOST_STACKS); i++) {
        const struct glh_allocation_stack *stack =
            &g_array_index(object->stacks, struct glh_allocation_stack, i);
        json_array_append_new(
            stacks, json_pack("{so so so so}", "allocations", glh_json_count(stack->allocations),
                              "bytes", glh_json_count(stack->bytes), "cost",
                              glh_json_real(stack->cost), "frames", glh_json_frames(stack->stack)));
    }
    return stacks;
}

static json_t *side_of(const struct glh_contender *side)
{
    json_t *threads = json_array();
    GLH_EACH_POINTER (const struct glh_group, thread, side->threads)
        json_array_append_new(threads, json_pack("{so so}", "tid", glh_json_count(thread->number),
                                                 "name", glh_json_text(thread->name)));
    return json_pack("{so so so si sb so so}", "object", glh_json_text(side->touch->object->name),
                     "field", field_name(side->touch->field), "offset",
                     side->offset < 0 ? json_null() : json_integer(side->offset), "byte_in_line",
                     (int)side->byte_in_line, "writes", side->writes, "site",
                     glh_json_location(side->touch->line), "threads", threads);
}

static json_t *contention_of(const struct glh_sharing *sharing)
{
    json_t *conflicts = json_array();
    for (size_t i = 0; i < MIN(sharing->conflicts->len, MOST_CONFLICTS); i++) {
        const struct glh_conflict *conflict =
            &g_array_index(sharing->conflicts, struct glh_conflict, i);
        json_array_append_new(
            conflicts, json_pack("{sb so s[oo]}", "same_bytes", conflict->overlaps, "samples",
                                 glh_json_count(conflict->samples), "sides",
                                 side_of(&conflict->sides[0]), side_of(&conflict->sides[1])));
    }
    return json_pack("{ss so so so sb so}", "evidence", sharing->by_hitm ? "hitm" : "addresses",
                     "samples", glh_json_count(sharing->samples), "cost",
                     glh_json_real(sharing->cost), "cache_lines",
                     glh_json_count(sharing->cache_lines), "on_one_cpu", sharing->on_one_cpu,
                     "conflicts", conflicts);
}

static json_t *imbalance_of(const struct glh_imbalance *imbalance)
{
    return json_pack("{so so so so so so}", "ratio", glh_json_real(imbalance->ratio), "least",
                     glh_json_real(imbalance->least), "mean", glh_json_real(imbalance->mean),
                     "most", glh_json_real(imbalance->most), "lightest_rank",
                     glh_json_count(imbalance->lightest->number), "heaviest_rank",
                     glh_json_count(imbalance->heaviest->number));
}

static json_t *identity_of(const glh_object *object)
{
    const struct glh_type *type = object->type;
    const char *no_type = glh_object_is_data(object) ? "unknown" : NULL;
    json_t *row = json_pack(
        "{so ss so so so so}", "name", glh_json_text(object->name), "kind",
        glh_object_kind_name(object->kind), "site", glh_json_location(object->site), "type",
        glh_json_text(type ? type->name : no_type), "type_bytes",
        type ? glh_json_count(type->bytes) : json_null(), "size", glh_json_count(object->size));
    if (object->kind == GLH_OBJECT_POOL || object->kind == GLH_OBJECT_THREAD_LOCAL)
        json_object_set_new(row, object->kind == GLH_OBJECT_POOL ? "declared" : "thread_local",
                            json_true());
    return row;
}

json_t *glh_json_object(const glh_profile *profile, const glh_object *object)
{
    json_t *row = identity_of(object);
    glh_json_set_costs(row, profile, &object->costs);
    json_object_update_new(row, glh_json_heap(&object->heap));
    if (object->variable)
        json_object_set_new(row, "bytes", glh_json_count(object->size));
    if (profile->leaks_scanned)
        glh_json_set_leaks(row, object->leaks);
    json_object_update_new(
        row,
        json_pack("{so so so so so so ss}", "allocator_cost", glh_json_real(object->allocator_cost),
                  "faulted_samples", glh_json_count(object->costs.faulted_samples), "fields",
                  fields_of(profile, object), "lines", lines_of(profile, object), "stack_count",
                  glh_json_count(object->stacks->len), "stacks", stacks_of(object), "sharing",
                  glh_sharing_name(object->sharing.kind)));
    if (object->usage)
        json_object_set_new(row, "usage", glh_json_usage(object));
    if (object->sharing.kind != GLH_SHARING_NOT_SEEN)
        json_object_set_new(row, "contention", contention_of(&object->sharing));
    if (object->imbalance.heaviest)
        json_object_set_new(row, "imbalance", imbalance_of(&object->imbalance));
    return row;
}
