/* One object as JSON. */
#include "report/analysis/profile/layout.h"
#include "report/symbols/lang/abbreviate.h"
#include "report/views/common/stacks.h"
#include "report/views/json/json.h"

enum { SHORT_TYPE_CHARACTERS = 24 };

enum { MOST_CONFLICTS = 16, MOST_IDLE_ROWS = 200 };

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
    GLH_EACH_POINTER (const struct glh_access_row, access_row, line->access_rows)
        if (access_row->field && g_hash_table_add(seen, (void *)access_row->field))
            json_array_append_new(names, field_name(access_row->field));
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

static json_t *layout_row_of(const glh_object *object, const struct glh_layout_row *row)
{
    static const char *const kinds[] = {
        [GLH_LAYOUT_MEMBER] = "member",
        [GLH_LAYOUT_OPEN] = "struct",
        [GLH_LAYOUT_HOLE] = "hole",
        [GLH_LAYOUT_PADDING] = "padding",
    };
    const struct glh_member *member = row->member ? row->member : &(struct glh_member){0};
    return json_pack("{ss si so so so so si so}", "kind", kinds[row->kind], "depth", row->depth,
                     "offset", glh_json_count(row->offset), "bytes", glh_json_count(row->bytes),
                     "name", glh_json_text(member->name), "type",
                     glh_json_text(member->type ? member->type->name : NULL), "bits", member->bits,
                     "share", glh_json_real(glh_ratio(row->cost, object->costs.cost)));
}

static json_t *layout_of(const glh_profile *profile, const glh_object *object)
{
    g_autoptr(GArray) all = glh_layout_of(object, profile->line_bytes);
    json_t *rows = json_array();
    int left_out = 0;
    GLH_EACH (struct glh_layout_row, row, all) {
        if (row->cost <= 0 && json_array_size(rows) >= MOST_IDLE_ROWS)
            left_out += row->kind == GLH_LAYOUT_MEMBER;
        else if (row->kind != GLH_LAYOUT_CLOSE && row->kind != GLH_LAYOUT_BOUNDARY)
            json_array_append_new(rows, layout_row_of(object, row));
    }
    return json_pack("{so si}", "rows", rows, "left_out", left_out);
}

static json_t *side_of(const struct glh_contender *side)
{
    json_t *threads = json_array();
    GLH_EACH_POINTER (const struct glh_group, thread, side->threads)
        json_array_append_new(
            threads, json_pack("{so so so}", "tid", glh_json_count(thread->number), "pid",
                               thread->process ? glh_json_count(thread->process->pid) : json_null(),
                               "name", glh_json_text(thread->name)));
    return json_pack("{so so so si sb so so}", "object",
                     glh_json_text(side->access_row->object->name), "field",
                     field_name(side->access_row->field), "offset",
                     side->offset < 0 ? json_null() : json_integer(side->offset), "byte_in_line",
                     (int)side->byte_in_line, "writes", side->writes, "site",
                     glh_json_location(side->access_row->line), "threads", threads);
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
    return json_pack("{ss ss so so so sb so}", "between",
                     sharing->is_of_processes ? "processes" : "threads", "evidence",
                     sharing->by_hitm ? "hitm" : "addresses", "samples",
                     glh_json_count(sharing->samples), "cost", glh_json_real(sharing->cost),
                     "cache_lines", glh_json_count(sharing->cache_lines), "on_one_cpu",
                     sharing->on_one_cpu, "conflicts", conflicts);
}

static json_t *imbalance_of(const struct glh_imbalance *imbalance)
{
    return json_pack("{so so so so so so}", "ratio", glh_json_real(imbalance->ratio), "least",
                     glh_json_real(imbalance->least), "mean", glh_json_real(imbalance->mean),
                     "most", glh_json_real(imbalance->most), "lightest_rank",
                     glh_json_count(imbalance->lightest->number), "heaviest_rank",
                     glh_json_count(imbalance->heaviest->number));
}

static json_t *naming_of(const struct glh_naming *naming)
{
    static const char *const grades[] = {
        [GLH_NEUTRAL] = "neutral", [GLH_LIKELY] = "likely", [GLH_CERTAIN] = "certain"};
    g_auto(GStrv) names = g_strsplit(naming->aliases ?: "", "\n", 0);
    json_t *aliases = json_array();
    for (char **name = names; *name && **name; name++)
        json_array_append_new(aliases, glh_json_text(*name));
    return json_pack("{ss so so}", "confidence", grades[naming->confidence], "reason",
                     glh_json_text(naming->reason), "aliases", aliases);
}

static json_t *checks_of(const struct glh_sharing *sharing)
{
    json_t *parties = json_array();
    unsigned checked = sharing->hardly_overlapped ? 0 : sharing->checked;
    if (checked & GLH_BETWEEN_THREADS)
        json_array_append_new(parties, json_string("threads"));
    if (checked & GLH_BETWEEN_PROCESSES)
        json_array_append_new(parties, json_string("processes"));
    return parties;
}

static json_t *contents_of(const glh_object *pool, const GPtrArray *groups)
{
    json_t *types = json_array();
    GLH_EACH_POINTER (const struct glh_group, group, groups)
        json_array_append_new(
            types, json_pack("{so so so so so}", "name", glh_json_text(group->name), "type",
                             glh_json_text(group->type ? group->type->name : NULL), "share",
                             glh_json_real(glh_ratio(group->costs.cost, pool->costs.cost)), "cost",
                             glh_json_real(group->costs.cost), "samples",
                             glh_json_count(group->costs.samples)));
    return types;
}

static json_t *identity_of(const glh_object *object)
{
    const struct glh_type *type = object->type;
    const char *no_type = glh_object_is_data(object) ? "unknown" : NULL;
    json_t *row = json_pack(
        "{so so so ss so so so so}", "name", glh_json_text(object->name), "label",
        glh_json_text(object->label), "index",
        object->index == UINT32_MAX ? json_null() : glh_json_count(object->index), "kind",
        glh_object_kind_name(object->kind), "site", glh_json_location(object->site), "type",
        glh_json_text(type ? type->name : no_type), "type_bytes",
        type ? glh_json_count(type->bytes) : json_null(), "size", glh_json_count(object->size));
    g_autofree char *brief =
        type ? glh_abbreviate_to(type->name, SHORT_TYPE_CHARACTERS, "…") : NULL;
    if (brief)
        json_object_set_new(row, "short_type", glh_json_text(brief));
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
        row, json_pack("{so so so so ss}", "allocator_cost", glh_json_real(object->allocator_cost),
                       "faulted_samples", glh_json_count(object->costs.faulted_samples), "fields",
                       fields_of(profile, object), "lines", lines_of(profile, object), "sharing",
                       glh_sharing_name(object->sharing.kind)));
    glh_json_set_allocation_stacks(row, object);
    if (object->naming.confidence)
        json_object_set_new(row, "naming", naming_of(&object->naming));
    json_object_set_new(row, "sharing_checked", checks_of(&object->sharing));
    if (object->mapped_by)
        json_object_set_new(row, "shared_by", glh_json_count(object->mapped_by));
    if (object->is_pool)
        json_object_update_new(row,
                               json_pack("{so so}", "types", contents_of(object, object->types),
                                         "variables", contents_of(object, object->variables)));
    if (object->costs.cost > 0 && object->type && object->type->member_count)
        json_object_set_new(row, "layout", layout_of(profile, object));
    if (object->numa)
        json_object_set_new(row, "numa", glh_json_numa(object->numa));
    if (object->usage)
        json_object_set_new(row, "usage", glh_json_usage(object));
    if (object->sharing.kind != GLH_SHARING_NOT_SEEN)
        json_object_set_new(row, "contention", contention_of(&object->sharing));
    if (object->sharing.hardly_overlapped)
        json_object_set_new(row, "threads_hardly_overlapped", json_true());
    if (object->imbalance.heaviest)
        json_object_set_new(row, "imbalance", imbalance_of(&object->imbalance));
    return row;
}

json_t *glh_json_objects(const glh_profile *profile, const GPtrArray *objects)
{
    g_autoptr(GPtrArray) accesses = glh_access_stacks(profile, objects);
    json_t *rows = json_array();
    for (guint i = 0; i < objects->len; i++) {
        json_t *row = glh_json_object(profile, objects->pdata[i]);
        glh_json_set_access_stacks(row, accesses->pdata[i]);
        json_array_append_new(rows, row);
    }
    return rows;
}
