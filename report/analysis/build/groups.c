/* The cost by type, field, line, function, thread, phase and rank. */
#include <inttypes.h>
#include <string.h>

#include "report/analysis/build/builder.h"
#include "report/analysis/profile/costs.h"

enum { MOST_THREADS = 1 << 15 };

static const char no_phase[] = "(no phase)";

/* A new group has no name yet. */
static struct glh_group *group_in(struct glh_builder *builder, glh_index *index,
                                  const struct glh_key *key)
{
    struct glh_group *group = glh_index_get(index, key);
    if (!group->access_rows) {
        group->access_rows = builder->no_pointers;
        group->object_costs = builder->empty;
    }
    return group;
}

struct glh_group *glh_part_thread(struct glh_part *part, uint32_t tid)
{
    glh_index *threads = part->builder->groups[GLH_BY_THREAD];
    struct glh_group *group = glh_index_find(threads, GLH_KEY(part->index, tid));
    if (group)
        return group;
    if (tid == 0 || threads->records->len >= MOST_THREADS) {
        group = group_in(part->builder, threads, GLH_KEY(0));
        group->name = "(other threads)";
        return group;
    }
    const struct glh_thread *thread = glh_recording_thread(part->recording, tid);
    group = group_in(part->builder, threads, GLH_KEY(part->index, tid));
    group->name =
        glh_profile_text(part->profile, "%s", thread && thread->name[0] ? thread->name : "thread");
    group->number = tid;
    group->process = part->process;
    return group;
}

struct glh_group *glh_part_phase(struct glh_part *part, uint32_t phase)
{
    struct glh_group **cached = glh_index_find(part->phases, GLH_KEY(phase));
    if (cached)
        return *cached;
    cached = glh_index_get(part->phases, GLH_KEY(phase));
    const char *text = glh_recording_string(part->recording, phase);
    const char *name = text ? glh_profile_text(part->profile, "%s", text) : no_phase;
    if (text)
        g_hash_table_add(part->builder->phase_names, (void *)name);
    if (part->profile->window.phase && strcmp(name, part->profile->window.phase) != 0)
        return NULL;
    *cached = group_in(part->builder, part->builder->groups[GLH_BY_PHASE], GLH_KEY(name));
    (*cached)->name = name;
    return *cached;
}

struct glh_group *glh_part_rank(struct glh_part *part, int64_t number)
{
    struct glh_group *group =
        group_in(part->builder, part->builder->groups[GLH_BY_RANK], GLH_KEY(number));
    if (group->name)
        return group;
    group->number = number;
    group->process = part->process;
    group->name = part->process->rank >= 0
                      ? glh_profile_text(part->profile, "rank %" PRId64, number)
                      : part->process->path;
    return group;
}

static void add_access_row(struct glh_builder *builder, struct glh_group *group,
                           const struct glh_access_row *access_row)
{
    glh_costs_add(&group->costs, &access_row->costs);
    glh_builder_add_pointer(builder, &group->access_rows, access_row);
    glh_object_costs_add(builder, group, access_row->object, access_row->costs.cost);
}

static const char *untyped_name(glh_profile *profile, const glh_object *object)
{
    return glh_object_is_data(object) ? "(unknown type)"
                                      : glh_profile_text(profile, "(%s)", object->name);
}

/* The object, if it is no data, and so keeps a row of its own among types and fields. */
static const glh_object *own_row(const glh_object *object)
{
    return glh_object_is_data(object) ? NULL : object;
}

static const struct glh_type *type_of(const struct glh_access_row *access_row)
{
    if (!access_row->object->is_pool)
        return access_row->object->type;
    return access_row->seen ? access_row->seen->type : NULL;
}

static void add_by_variable(struct glh_builder *builder, glh_index *of_objects,
                            const struct glh_access_row *access_row)
{
    glh_object *object = (glh_object *)access_row->object;
    const char *name = access_row->seen ? access_row->seen->through : NULL;
    const struct glh_type *type = type_of(access_row);
    struct glh_group *own =
        group_in(builder, of_objects, GLH_KEY(GLH_GROUPING_COUNT, object, type, name));
    if (!own->name)
        glh_builder_add_pointer(builder, &object->variables, own);
    own->name = name ?: "(unknown variable)";
    own->type = type;
    add_access_row(builder, own, access_row);
}

static void add_by_type(struct glh_builder *builder, glh_index *of_objects,
                        const struct glh_access_row *access_row)
{
    glh_object *object = (glh_object *)access_row->object;
    const struct glh_type *type = type_of(access_row);
    struct glh_group *all =
        group_in(builder, builder->groups[GLH_BY_TYPE], GLH_KEY(type, own_row(object)));
    if (!all->name)
        all->name = type ? type->name : untyped_name(builder->profile, object);
    all->type = type;
    add_access_row(builder, all, access_row);
    if (!object->is_pool)
        return;
    struct glh_group *own = group_in(builder, of_objects, GLH_KEY(GLH_BY_TYPE, object, type));
    if (!own->name)
        glh_builder_add_pointer(builder, &object->types, own);
    own->name = all->name;
    own->type = type;
    add_access_row(builder, own, access_row);
    add_by_variable(builder, of_objects, access_row);
}

static const char *field_name(const struct glh_access_row *access_row)
{
    return access_row->field        ? access_row->field->name
           : access_row->is_padding ? "(padding)"
                                    : "(unknown offset)";
}

static const char *typed_field_name(glh_profile *profile, const struct glh_access_row *access_row)
{
    const struct glh_type *type = type_of(access_row);
    if (!type && access_row->field)
        return glh_profile_text(profile, "%s.%s", access_row->object->name,
                                access_row->field->name);
    if (!type)
        return untyped_name(profile, access_row->object);
    if (type->member_count == 0)
        return type->name;
    bool has_keyword =
        g_str_has_prefix(type->name, "struct ") || g_str_has_prefix(type->name, "union ");
    return glh_profile_text(
        profile, "%s%s%s", has_keyword ? strchr(type->name, ' ') + 1 : type->name,
        access_row->field ? glh_type_language(type)->member : " ", field_name(access_row));
}

static void add_by_field(struct glh_builder *builder, glh_index *of_objects,
                         const struct glh_access_row *access_row)
{
    glh_object *object = (glh_object *)access_row->object;
    const struct glh_type *type = type_of(access_row);
    struct glh_group *all =
        group_in(builder, builder->groups[GLH_BY_FIELD],
                 GLH_KEY(type, own_row(object), access_row->field, access_row->is_padding));
    if (!all->name)
        all->name = typed_field_name(builder->profile, access_row);
    all->type = type;
    all->field = type ? access_row->field : NULL;
    add_access_row(builder, all, access_row);
    if (!object->is_pool && (type ? type->member_count == 0 : !access_row->field))
        return;
    struct glh_group *group = group_in(builder, of_objects, GLH_KEY(GLH_BY_FIELD, object, all));
    if (!group->name)
        glh_builder_add_pointer(builder, &object->fields, group);
    /* A pool's fields are of several types, so they have no place in its layout. */
    group->name = object->is_pool ? all->name : field_name(access_row);
    group->type = object->type;
    group->field = object->is_pool ? NULL : all->field;
    add_access_row(builder, group, access_row);
}

/* Code with no line table is one line for each function. */
static void add_by_line(struct glh_builder *builder, glh_index *of_objects,
                        const struct glh_access_row *access_row)
{
    glh_object *object = (glh_object *)access_row->object;
    const struct glh_location *line = access_row->line;
    struct glh_group *all = group_in(builder, builder->groups[GLH_BY_LINE],
                                     GLH_KEY(line->file ?: line->function, line->line));
    if (!all->name) {
        g_autofree char *file = line->file ? g_path_get_basename(line->file) : NULL;
        all->name = file ? glh_profile_text(builder->profile, "%s:%" PRIu32, file, line->line)
                         : line->function;
        all->location = line;
    }
    add_access_row(builder, all, access_row);
    struct glh_group *own = group_in(builder, of_objects, GLH_KEY(GLH_BY_LINE, object, all));
    if (!own->name) {
        own->name = all->name;
        own->location = line;
        glh_builder_add_pointer(builder, &object->lines, own);
    }
    add_access_row(builder, own, access_row);
}

static void add_by_function(struct glh_builder *builder, const struct glh_access_row *access_row)
{
    const struct glh_location *code = glh_location_of_user(access_row->code);
    struct glh_group *group = group_in(builder, builder->groups[GLH_BY_FUNCTION],
                                       GLH_KEY(code->function, code->module, code->file));
    group->name = code->function;
    group->location = group->location ?: code;
    add_access_row(builder, group, access_row);
}

#define GROUP(pointer) (*(struct glh_group *const *)(pointer))

static int compare_costs(const void *left, const void *right)
{
    return GLH_ORDER(GROUP(right)->costs.cost, GROUP(left)->costs.cost)
               ?: strcmp(GROUP(left)->name, GROUP(right)->name)
               ?: GLH_ORDER(GROUP(left)->number, GROUP(right)->number);
}

static int compare_first_use(const void *left, const void *right)
{
    return GLH_ORDER(GROUP(left)->first_ns, GROUP(right)->first_ns);
}

static int compare_numbers(const void *left, const void *right)
{
    return GLH_ORDER(GROUP(left)->number, GROUP(right)->number);
}

static void finish_groups(const glh_profile *profile, const GPtrArray *groups)
{
    GLH_EACH_POINTER (struct glh_group, group, groups) {
        glh_costs_finish(&group->costs, profile);
        glh_object_costs_finish(group);
    }
}

static GPtrArray *phases_in_window(struct glh_builder *builder)
{
    GPtrArray *phases = glh_profile_pointers(builder->profile);
    GLH_EACH_POINTER (struct glh_group, phase, builder->groups[GLH_BY_PHASE]->records)
        if (phase->object_costs->len && g_hash_table_size(builder->phase_names))
            g_ptr_array_add(phases, phase);
    return phases;
}

void glh_groups_finish(struct glh_builder *builder)
{
    glh_profile *profile = builder->profile;
    glh_index *of_objects = glh_profile_index(profile, sizeof(struct glh_group));
    GLH_EACH_POINTER (const struct glh_access_row, access_row, profile->access_rows) {
        add_by_type(builder, of_objects, access_row);
        add_by_field(builder, of_objects, access_row);
        add_by_line(builder, of_objects, access_row);
        add_by_function(builder, access_row);
    }
    glh_object_costs_flush(builder);
    finish_groups(profile, of_objects->records);
    GLH_EACH_POINTER (glh_object, object, profile->objects) {
        g_ptr_array_sort(object->fields, compare_costs);
        g_ptr_array_sort(object->types, compare_costs);
        g_ptr_array_sort(object->variables, compare_costs);
        g_ptr_array_sort(object->lines, compare_costs);
    }
    for (enum glh_grouping by = 0; by < GLH_GROUPING_COUNT; by++) {
        profile->groups[by] =
            by == GLH_BY_PHASE ? phases_in_window(builder) : builder->groups[by]->records;
        finish_groups(profile, profile->groups[by]);
        g_ptr_array_sort(profile->groups[by], by == GLH_BY_PHASE  ? compare_first_use
                                              : by == GLH_BY_RANK ? compare_numbers
                                                                  : compare_costs);
    }
}
