/* Makes one object of all the owners and variables that have the same key. */
#include <string.h>

#include "report/analysis/build/builder.h"
#include "report/analysis/profile/costs.h"
#include "report/symbols/binary/binary.h"

static const struct {
    const char *kind, *row;
} names[GLH_OBJECT_KIND_COUNT] = {
    [GLH_OBJECT_HEAP] = {"heap"},
    [GLH_OBJECT_MMAP] = {"mmap"},
    [GLH_OBJECT_POOL] = {"heap"},
    [GLH_OBJECT_GLOBAL] = {"global"},
    [GLH_OBJECT_THREAD_LOCAL] = {"global"},
    [GLH_OBJECT_STACK] = {"stack"},
    [GLH_OBJECT_ALLOCATOR] = {"other", "allocator"},
    [GLH_OBJECT_GLHEAP] = {"other", "glheap itself"},
    [GLH_OBJECT_UNKNOWN] = {"other", "unknown memory"},
    [GLH_OBJECT_NO_ADDRESS] = {"other", "address not recovered"},
    [GLH_OBJECT_NO_ACCESS] = {"other", "no memory access"},
};

static const enum glh_object_kind kind_of_origin[GLH_FROM_STACK + 1] = {
    [GLH_FROM_MMAP] = GLH_OBJECT_MMAP,   [GLH_FROM_MREMAP] = GLH_OBJECT_MMAP,
    [GLH_FROM_POOL] = GLH_OBJECT_POOL,   [GLH_FROM_GLOBAL] = GLH_OBJECT_GLOBAL,
    [GLH_FROM_STACK] = GLH_OBJECT_STACK,
};

const char *glh_object_kind_name(enum glh_object_kind kind)
{
    return names[kind].kind;
}

static glh_object *object_like(struct glh_builder *builder, const glh_object *like)
{
    glh_object *object = glh_index_get(builder->objects, GLH_KEY(like->key));
    if (!object->key) {
        *object = *like;
        object->index = UINT32_MAX;
        object->label = object->name;
        object->access_rows = object->fields = object->types = object->variables = object->lines =
            object->samples = builder->no_pointers;
        object->stacks = object->sharing.conflicts = builder->empty;
    }
    /* Another rank's samples may show a type that this one's did not. */
    object->type = object->type ?: like->type;
    object->is_pool |= like->is_pool; /* so that its accesses' types are kept; see types.c */
    return object;
}

glh_object *glh_builder_row(struct glh_builder *builder, enum glh_object_kind kind)
{
    return glh_index_find(builder->objects, GLH_KEY(names[kind].row))
               ?: object_like(builder, &(glh_object){.key = names[kind].row,
                                                     .name = names[kind].row,
                                                     .is_named = true,
                                                     .kind = kind});
}

struct glh_part_owner *glh_part_owner(struct glh_part *part, uint32_t id)
{
    struct glh_part_owner *owner = glh_index_get(part->owners, GLH_KEY(id));
    if (owner->object)
        return owner;
    const struct glh_owner *record = glh_recording_owner(part->recording, id);
    const struct glh_allocation *allocation = glh_symbols_allocation(part->symbols, id);
    owner->id = id;
    owner->allocation = allocation;
    owner->origin = record ? record->origin : GLH_FROM_MALLOC;
    owner->object =
        owner->segment_object
            ?: object_like(part->builder, &(glh_object){.key = allocation->key,
                                                        .name = allocation->name,
                                                        .is_named = allocation->is_named,
                                                        .naming = allocation->naming,
                                                        .is_pool = allocation->is_pool,
                                                        .kind = kind_of_origin[owner->origin],
                                                        .site = allocation->site,
                                                        .type = allocation->type});
    const struct glh_stack *calls = glh_part_stack(part, record ? record->stack : 0)->stack;
    struct glh_object_stack *stack =
        glh_index_get(part->builder->allocation_stacks, GLH_KEY(owner->object, calls));
    stack->object = owner->object;
    stack->counts.stack = calls;
    owner->stack = &stack->counts;
    return owner;
}

/* A Fortran allocatable's name belongs to its data, and not to the words that give its bounds. */
static const char *variable_name(glh_profile *profile, const struct glh_variable *variable)
{
    return glh_type_is_descriptor(variable->type)
               ? glh_profile_text(profile, "descriptor of %s", variable->name)
               : variable->name;
}

glh_object *glh_part_variable(struct glh_part *part, enum glh_target target,
                              const struct glh_variable *variable)
{
    enum glh_object_kind kind = target == GLH_TARGET_GLOBAL  ? GLH_OBJECT_GLOBAL
                                : target == GLH_TARGET_STACK ? GLH_OBJECT_STACK
                                                             : GLH_OBJECT_THREAD_LOCAL;
    const struct glh_location *declared = &variable->declared;
    return glh_index_find(part->builder->objects, GLH_KEY(variable->key))
               ?: object_like(
                      part->builder,
                      &(glh_object){.key = variable->key,
                                    .name = variable_name(part->profile, variable),
                                    .is_named = variable->is_named,
                                    .kind = kind,
                                    .site = declared->file || declared->function ? declared : NULL,
                                    .type = glh_type_element(variable->type),
                                    .variable = variable});
}

glh_object *glh_builder_untagged(struct glh_builder *builder, const struct glh_typed_access *access,
                                 const struct glh_location *line)
{
    const struct glh_variable *through = access->through;
    const char *function = line->function ?: "unknown code";
    /* One pointer may be cast to several types, and one type has several spellings. */
    const char *key =
        glh_intern("untagged %s %" G_GUINT64_FORMAT, through ? through->key : function,
                   access->type ? access->type->bytes : 0);
    glh_object like = {.key = key, .kind = GLH_OBJECT_HEAP, .type = access->type};
    if (through) {
        like.name = through->name;
        like.is_named = true;
        like.site = through->declared.file ? &through->declared : NULL;
        like.naming = (struct glh_naming){GLH_LIKELY, "the accesses went through it"};
    } else {
        like.name = glh_intern("heap used by %s", function);
        like.naming = (struct glh_naming){GLH_NEUTRAL, "the accesses show no variable"};
    }
    return object_like(builder, &like);
}

glh_object *glh_part_object(struct glh_part *part, enum glh_target target, uint32_t owner,
                            int64_t offset)
{
    switch (target) {
    case GLH_TARGET_BLOCK:
        return glh_part_owner(part, owner)->object;
    case GLH_TARGET_GLOBAL:
    case GLH_TARGET_STACK:
    case GLH_TARGET_THREAD_LOCAL:
        return glh_part_variable(part, target,
                                 glh_symbols_variable(part->symbols, target, owner, offset));
    case GLH_TARGET_ALLOCATOR:
        return glh_builder_row(part->builder, GLH_OBJECT_ALLOCATOR);
    case GLH_TARGET_GLHEAP:
        return glh_builder_row(part->builder, GLH_OBJECT_GLHEAP);
    case GLH_TARGET_NONE:
        return glh_builder_row(part->builder, GLH_OBJECT_NO_ADDRESS);
    default:
        return glh_builder_row(part->builder, GLH_OBJECT_UNKNOWN);
    }
}

static int compare_objects(const void *left_pointer, const void *right_pointer)
{
    const glh_object *left = *(glh_object *const *)left_pointer;
    const glh_object *right = *(glh_object *const *)right_pointer;
    return GLH_ORDER(right->costs.cost, left->costs.cost)
               ?: GLH_ORDER(right->costs.samples, left->costs.samples)
               ?: GLH_ORDER(right->size, left->size)
               ?: strcmp(left->name, right->name)
               ?: strcmp(left->key, right->key);
}

static int compare_access_rows(const void *left_pointer, const void *right_pointer)
{
    const struct glh_access_row *left = *(struct glh_access_row *const *)left_pointer;
    const struct glh_access_row *right = *(struct glh_access_row *const *)right_pointer;
    return GLH_ORDER(right->costs.cost, left->costs.cost)
               ?: GLH_ORDER(right->costs.samples, left->costs.samples)
               ?: GLH_ORDER(left->code->address, right->code->address);
}

static int compare_stacks(const void *left_pointer, const void *right_pointer)
{
    const struct glh_allocation_stack *left = left_pointer, *right = right_pointer;
    return GLH_ORDER(right->cost, left->cost) ?: GLH_ORDER(right->bytes, left->bytes);
}

static void add_access_rows(struct glh_builder *builder)
{
    glh_profile *profile = builder->profile;
    profile->access_rows = builder->access_rows->records;
    g_ptr_array_sort(profile->access_rows, compare_access_rows);
    GLH_EACH_POINTER (struct glh_access_row, access_row, profile->access_rows) {
        glh_object *object = (glh_object *)access_row->object;
        glh_builder_add_pointer(builder, &object->access_rows, access_row);
        glh_costs_add(&object->costs, &access_row->costs);
        glh_costs_add(&profile->total, &access_row->costs);
    }
    glh_costs_finish(&profile->total, profile);
    GLH_EACH_POINTER (struct glh_access_row, access_row, profile->access_rows)
        glh_costs_finish(&access_row->costs, profile);
}

static const char *label_with_site(glh_profile *profile, const glh_object *object)
{
    const struct glh_location *site = object->site;
    if (site && site->file) {
        g_autofree char *file = g_path_get_basename(site->file);
        return glh_profile_text(profile, "%s@%s:%u", object->name, file, site->line);
    }
    return site && site->function && object->is_named
               ? glh_profile_text(profile, "%s@%s", object->name, site->function)
               : object->name;
}

static int compare_keys(const void *left, const void *right)
{
    return strcmp((*(glh_object *const *)left)->key, (*(glh_object *const *)right)->key);
}

static unsigned count_use(GHashTable *uses, const char *text)
{
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(uses, text)) + 1;
    g_hash_table_insert(uses, (char *)text, GUINT_TO_POINTER(count));
    return count;
}

/* Namesakes are told apart by site, and then by number. Cost has no say, so that a label holds from
 * run to run; nor does a variable, which is there only if it was sampled, change a block's label.
 */
static void label_objects(glh_profile *profile)
{
    g_autoptr(GHashTable) all = g_hash_table_new(g_str_hash, g_str_equal),
                          blocks = g_hash_table_new(g_str_hash, g_str_equal),
                          labels = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) by_key = g_ptr_array_new();
    GLH_EACH_POINTER (glh_object, object, profile->objects) {
        g_ptr_array_add(by_key, object);
        count_use(all, object->name);
        if (!object->variable)
            count_use(blocks, object->name);
    }
    g_ptr_array_sort(by_key, compare_keys);
    GLH_EACH_POINTER (glh_object, object, by_key) {
        bool is_shared = GPOINTER_TO_UINT(g_hash_table_lookup(object->variable ? all : blocks,
                                                              object->name)) > 1;
        object->label = is_shared ? label_with_site(profile, object) : object->name;
        unsigned count = count_use(labels, object->label);
        if (count > 1)
            object->label = glh_profile_text(profile, "%s#%u", object->label, count);
    }
}

void glh_objects_finish(struct glh_builder *builder)
{
    glh_profile *profile = builder->profile;
    add_access_rows(builder);
    GLH_EACH_POINTER (struct glh_object_stack, stack, builder->allocation_stacks->records)
        if (stack->counts.stack)
            glh_builder_append(builder, &stack->object->stacks, &stack->counts,
                               sizeof stack->counts);
    GLH_EACH_POINTER (glh_object, object, builder->objects->records) {
        object->size = object->variable ? object->variable->bytes : object->heap.peak_bytes;
        glh_costs_finish(&object->costs, profile);
        g_array_sort(object->stacks, compare_stacks);
        if (object->access_rows->len || object->heap.allocations)
            g_ptr_array_add(profile->objects, object);
    }
    g_ptr_array_sort(profile->objects, compare_objects);
    uint32_t index = 0;
    GLH_EACH_POINTER (glh_object, object, profile->objects)
        object->index = index++;
    label_objects(profile);
}
