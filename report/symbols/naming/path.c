#include "report/symbols/naming/path.h"

#include <string.h>

#include "report/symbols/dwarf/type_reader.h"

static const struct glh_goal to_pointer = {GLH_TO_POINTER};

static bool is_artificial(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    bool flag = false;
    return !dwarf_formflag(dwarf_attr_integrate(die, DW_AT_artificial, &attribute), &flag) && flag;
}

static enum glh_root root_of(Dwarf_Die *variable, const char *name)
{
    uint64_t address = 0, offset = 0;
    bool per_thread = false;
    int tag = dwarf_tag(variable);
    if (!name || tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
        return GLH_ROOT_UNKNOWN;
    if (!strcmp(name, glh_language(glh_die_language(variable))->self ?: "this") ||
        !strcmp(name, "__closure"))
        return GLH_ROOT_THIS;
    if (*name == '.' || (is_artificial(variable) && *name == '_') || strchr(name, '.'))
        return GLH_ROOT_UNKNOWN;
    if (tag == DW_TAG_formal_parameter)
        return GLH_ROOT_PARAMETER;
    return dwarf_hasattr_integrate(variable, DW_AT_external) ||
                   glh_static_address(variable, &address, &per_thread) ||
                   glh_static_piece(variable, 0, &address, &offset)
               ? GLH_ROOT_GLOBAL
               : GLH_ROOT_LOCAL;
}

bool glh_path_at_variable(glh_binary *binary, Dwarf_Die *variable, int64_t offset,
                          struct glh_path *path)
{
    const char *name = dwarf_diename(variable);
    *path = (struct glh_path){.binary = binary,
                              .language = glh_debug_language(binary->debug, variable),
                              .root = root_of(variable, name),
                              .variable = *variable,
                              .offset = offset};
    if (path->root)
        path->name = path->root == GLH_ROOT_GLOBAL ? glh_debug_name(binary->debug, variable)
                                                   : g_intern_string(name);
    return glh_die_follow(variable, DW_AT_type, &path->type);
}

bool glh_path_at_global(glh_binary *binary, uint64_t address, struct glh_path *path)
{
    struct glh_debug *debug = glh_binary_debug(binary);
    const struct glh_symbol *symbol = glh_intervals_find(binary->image.symbols, address);
    Dwarf_Die variable;
    uint64_t start = 0;
    if (!symbol)
        return false;
    if (debug && glh_debug_static(debug, false, symbol, address, &variable, &start))
        return glh_path_at_variable(binary, &variable, (int64_t)(address - start), path);
    *path = (struct glh_path){binary, glh_language(GLH_C), GLH_ROOT_GLOBAL,
                              glh_symbol_name(symbol->name),
                              .offset = (int64_t)(address - symbol->range.start)};
    return true;
}

void glh_path_forget_root(struct glh_path *path)
{
    path->root = GLH_ROOT_UNKNOWN;
    path->name = NULL;
}

static void add_step(struct glh_path *path, struct glh_path_step step)
{
    if (path->count == GLH_PATH_STEPS) {
        memmove(path->steps, path->steps + 1, --path->count * sizeof step);
        glh_path_forget_root(path);
    }
    path->steps[path->count++] = step;
}

static bool bare_type(glh_binary *binary, Dwarf_Die *type, Dwarf_Die *bare)
{
    if (!type->addr || !glh_die_peel(type, bare))
        return false;
    glh_debug_complete(binary->debug, bare);
    return true;
}

bool glh_is_library_class(glh_binary *binary, Dwarf_Die *type)
{
    Dwarf_Die bare, outer;
    if (!type->addr || !glh_die_peel(type, &bare) || !glh_die_is_record(&bare) ||
        !glh_debug_language(binary->debug, &bare)->has_qualified_names)
        return false;
    GHashTable *known = glh_binary_cache(binary, "library classes", NULL);
    void *verdict = NULL;
    if (g_hash_table_lookup_extended(known, bare.addr, NULL, &verdict))
        return verdict;
    bool is_library =
        glh_debug_parent(binary->debug, &bare, &outer) &&
        (dwarf_diename(&bare) ? glh_debug_is_library(binary->debug, &bare)
                              : outer.addr < bare.addr && glh_is_library_class(binary, &outer));
    g_hash_table_insert(known, bare.addr, is_library ? known : NULL);
    return is_library;
}

bool glh_is_constructor(glh_binary *binary, Dwarf_Die *function)
{
    Dwarf_Die class;
    const char *name = dwarf_diename(function);
    if (!name || !glh_debug_parent(binary->debug, function, &class) || !glh_die_is_record(&class))
        return false;
    const char *class_name = dwarf_diename(&class) ?: "";
    size_t length = strcspn(name, "<");
    return strcspn(class_name, "<") == length && !strncmp(name, class_name, length);
}

static bool is_pointer(Dwarf_Die *bare)
{
    return glh_die_is_pointer(bare) || glh_die_is_descriptor(bare);
}

struct glh_goal glh_goal_of(glh_binary *binary, Dwarf_Die *type)
{
    Dwarf_Die bare = {0};
    if (bare_type(binary, type, &bare) && is_pointer(&bare))
        return to_pointer;
    return (struct glh_goal){glh_is_library_class(binary, type) ? GLH_TO_CONTAINER : GLH_TO_TYPE,
                             bare};
}

struct glh_goal glh_path_root_goal(const struct glh_path *path)
{
    Dwarf_Die variable = path->variable, type = {0};
    if (variable.addr && glh_die_bare_type(&variable, &type) && glh_die_is_pointer(&type) &&
        glh_path_is_indirect(path) && !glh_die_follow(&type, DW_AT_type, &type))
        type.addr = NULL;
    return glh_goal_of(path->binary, &type);
}

static bool can_own(const struct glh_type *type)
{
    type = glh_type_element(type);
    for (size_t i = 0; i < type->member_count; i++)
        if (can_own(type->members[i].type))
            return true;
    return (type->kind == GLH_TYPE_POINTER && !g_str_has_prefix(type->name, "function")) ||
           (type->kind == GLH_TYPE_STRUCT && !type->bytes);
}

static size_t count_owning(const struct glh_type *record)
{
    size_t count = 0;
    for (size_t i = 0; record && i < record->member_count; i++) {
        const struct glh_member *member = &record->members[i];
        count += member->is_base ? count_owning(member->type) : can_own(member->type);
    }
    return count;
}

static bool is_same_record(Dwarf_Die *a, Dwarf_Die *b)
{
    const char *name = dwarf_diename(a);
    return a->addr == b->addr ||
           (dwarf_tag(b) != DW_TAG_base_type && !g_strcmp0(name, dwarf_diename(b)) &&
            (name || glh_die_bytes(a) == glh_die_bytes(b)));
}

static bool links_to(Dwarf_Die *member, Dwarf_Die *record)
{
    Dwarf_Die type;
    if (!glh_die_bare_type(member, &type) ||
        (dwarf_tag(&type) == DW_TAG_array_type && !glh_die_bare_type(&type, &type)))
        return false;
    return glh_die_is_pointer(&type) && glh_die_bare_type(&type, &type) &&
           glh_die_is_record(&type) && is_same_record(record, &type);
}

/* What a lambda captured is a variable to the programmer. */
static void enter_capture(struct glh_path *path, Dwarf_Die *member, const char *name)
{
    name += g_str_has_prefix(name, "__") ? 2 : 0;
    path->root = strcmp(name, "this") ? GLH_ROOT_LOCAL : GLH_ROOT_THIS;
    path->name = g_intern_string(name);
    path->variable = *member;
    path->count = 0;
}

/* `named` is the record as it was declared, perhaps by a typedef. */
static bool enter_member(struct glh_path *path, Dwarf_Die *named, Dwarf_Die *record,
                         Dwarf_Die *member)
{
    const char *name = dwarf_diename(member);
    Dwarf_Die bare;
    const struct glh_type *plain = glh_type_read(path->binary, record);
    const char *record_name =
        glh_debug_name(path->binary->debug, record) ?: glh_debug_name(path->binary->debug, named);
    if (!glh_die_follow(member, DW_AT_type, &path->type))
        return false;
    if (!name || path->is_in_library)
        return true;
    /* gfortran wraps a polymorphic variable in a struct of its own. */
    if (g_str_has_prefix(record_name ?: "", "__class_"))
        return true;
    if (path->root == GLH_ROOT_THIS && path->count == 1 &&
        (!record_name || strstr(record_name, "<lambda")))
        enter_capture(path, member, name);
    else
        add_step(path,
                 (struct glh_path_step){
                     GLH_MEMBER, MIN(count_owning(plain), UINT8_MAX),
                     glh_is_library_class(path->binary, &path->type),
                     glh_die_bare_type(member, &bare) && glh_die_is_void_pointer(&bare),
                     links_to(member, record) || (bare_type(path->binary, &path->pointee, &bare) &&
                                                  links_to(member, &bare)),
                     false, false, g_intern_string(name), record_name});
    return true;
}

static bool descend(struct glh_path *path, const struct glh_goal *goal, int depth);

static bool holds(glh_binary *binary, Dwarf_Die *member, uint64_t offset)
{
    Dwarf_Die type;
    if (!glh_die_follow(member, DW_AT_type, &type) || !bare_type(binary, &type, &type))
        return false;
    uint64_t bytes = glh_die_bytes(&type);
    return offset < bytes || (!bytes && (!offset || dwarf_tag(&type) == DW_TAG_array_type));
}

static bool descend_record(struct glh_path *path, Dwarf_Die *record, const struct glh_goal *goal,
                           int depth)
{
    struct glh_path start = *path;
    bool found = false;
    GLH_EACH_CHILD (member, record) {
        uint64_t offset = 0;
        if (!glh_die_member_offset(&member, &offset) || offset > (uint64_t)start.offset ||
            !holds(path->binary, &member, start.offset - offset))
            continue;
        struct glh_path inner = start;
        inner.offset -= (int64_t)offset;
        if (!enter_member(&inner, &start.type, record, &member) ||
            !descend(&inner, goal, depth + 1))
            continue;
        if (found) { /* the union is as far as the name can go */
            path->is_ambiguous = true;
            path->count = MIN(path->count, start.count);
        } else {
            *path = inner;
        }
        found = true;
        if (dwarf_tag(record) != DW_TAG_union_type)
            break;
    }
    return found;
}

static bool wrap_offset(struct glh_path *path)
{
    int64_t bytes = (int64_t)glh_die_bytes(&path->type);
    if (bytes <= 0)
        return !path->offset;
    path->offset = (path->offset % bytes + bytes) % bytes;
    return true;
}

static bool enter_element(struct glh_path *path, Dwarf_Die *array)
{
    if (!path->is_in_library)
        add_step(path, (struct glh_path_step){GLH_ELEMENT});
    return glh_die_follow(array, DW_AT_type, &path->type) && wrap_offset(path);
}

static bool descend(struct glh_path *path, const struct glh_goal *goal, int depth)
{
    Dwarf_Die type, wanted = goal->type;
    if (depth > GLH_MAX_NESTING || !bare_type(path->binary, &path->type, &type))
        return false;
    if (is_pointer(&type))
        return goal->kind == GLH_TO_POINTER && !path->offset;
    if (dwarf_tag(&type) == DW_TAG_array_type)
        return enter_element(path, &type) && descend(path, goal, depth + 1);
    if (!glh_die_is_record(&type))
        return false;
    if (goal->kind == GLH_TO_TYPE && wanted.addr && !path->offset && is_same_record(&wanted, &type))
        return true;
    bool is_library = glh_is_library_class(path->binary, &type);
    if (is_library && goal->kind == GLH_TO_CONTAINER)
        return true;
    if (is_library && !path->is_in_library)
        path->is_in_smart_pointer = strstr(dwarf_diename(&type) ?: "", "_ptr<");
    path->is_in_library = is_library;
    return descend_record(path, &type, goal, depth);
}

static bool has_array_at(const struct glh_type *type, uint64_t offset)
{
    for (size_t i = 0; i < type->member_count; i++)
        if (glh_member_holds(&type->members[i], offset))
            return has_array_at(type->members[i].type, offset - type->members[i].offset);
    return type->element;
}

static struct glh_path_step *last_step(struct glh_path *path)
{
    return path->count ? &path->steps[path->count - 1] : NULL;
}

bool glh_path_descend(struct glh_path *path, const struct glh_goal *goal)
{
    struct glh_path_step *last = last_step(path);
    Dwarf_Die type;
    bool is_pointee = last && last->kind != GLH_MEMBER && last->kind != GLH_ELEMENT;
    if (!bare_type(path->binary, &path->type, &type)) /* a void * may point to any record */
        return is_pointee && !path->offset && goal->kind != GLH_TO_POINTER;
    const struct glh_type *plain = is_pointee ? glh_type_read(path->binary, &type) : NULL;
    if (plain && !plain->is_open_ended && !glh_die_is_descriptor(&type)) {
        bool is_outside = plain->bytes && (uint64_t)path->offset >= plain->bytes;
        if (is_outside &&
            (last->kind == GLH_REFERENT || (path->root == GLH_ROOT_THIS && path->count == 1)))
            return false;
        /* An index into a struct that has arrays is taken to be theirs. */
        if (last->kind == GLH_POINTEE &&
            (is_outside || (path->is_indexed && !has_array_at(plain, path->offset))))
            last->kind = GLH_POINTED_ELEMENT;
        if (is_outside && !wrap_offset(path))
            return false;
    }
    return descend(path, goal, 0);
}

/* A library's pointers to its own nodes add no step; one to an element adds it for them all. */
static void add_pointee(struct glh_path *path, enum glh_path_step_kind kind)
{
    Dwarf_Die target;
    if (path->is_in_library && path->type.addr && glh_die_peel(&path->type, &target) &&
        glh_is_library_class(path->binary, &target) && *(dwarf_diename(&target) ?: "_") == '_')
        return;
    if (path->is_in_library)
        kind = path->is_in_smart_pointer ? GLH_POINTEE : GLH_POINTED_ELEMENT;
    path->is_in_library = false;
    add_step(path, (struct glh_path_step){kind});
}

bool glh_path_load(struct glh_path *path)
{
    Dwarf_Die pointer;
    if (!glh_path_descend(path, &to_pointer) || !glh_die_peel(&path->type, &pointer))
        return false;
    if (!glh_die_follow(&pointer, DW_AT_type, &path->type))
        path->type.addr = NULL;
    path->pointee = path->type;
    path->is_indexed = glh_die_is_descriptor(&pointer);
    bool is_implicit = dwarf_tag(&pointer) != DW_TAG_pointer_type ||
                       !strcmp(path->language->member, path->language->member_by_pointer);
    add_pointee(path, path->is_indexed ? GLH_POINTED_ELEMENT
                      : is_implicit    ? GLH_REFERENT
                                       : GLH_POINTEE);
    return true;
}

static bool select_in(struct glh_path *path, const char *name, int depth)
{
    Dwarf_Die record;
    if (depth > GLH_MAX_NESTING || !bare_type(path->binary, &path->type, &record) ||
        !glh_die_is_record(&record))
        return false;
    GLH_EACH_CHILD (member, &record) {
        uint64_t offset = 0;
        const char *own = dwarf_diename(&member);
        if (!glh_die_member_offset(&member, &offset) || (own && strcmp(own, name) != 0))
            continue;
        struct glh_path inner = *path;
        if (enter_member(&inner, &path->type, &record, &member) &&
            (own || select_in(&inner, name, depth + 1))) {
            *path = inner;
            return true;
        }
    }
    return false;
}

bool glh_path_select(struct glh_path *path, const char *member)
{
    struct glh_path wrapped = *path;
    if (select_in(path, member, 0))
        return true;
    if (!select_in(&wrapped, "_data", 0) || wrapped.count != path->count ||
        !glh_path_load(&wrapped) || !select_in(&wrapped, member, 0))
        return false;
    *path = wrapped;
    return true;
}

bool glh_path_select_only_storage(struct glh_path *path)
{
    const struct glh_type *class = glh_path_type(path);
    for (size_t i = 0; count_owning(class) == 1 && i < class->member_count; i++)
        if (class->members[i].name && class->members[i].type->kind == GLH_TYPE_POINTER &&
            can_own(class->members[i].type))
            return glh_path_select(path, class->members[i].name);
    return false;
}

/* What a class's operator gives a reference or pointer to. */
static bool operator_target(Dwarf_Die *record, const char *name, Dwarf_Die *target, int depth)
{
    Dwarf_Die type;
    GLH_EACH_CHILD (child, record)
        if (!g_strcmp0(dwarf_diename(&child), name))
            return glh_die_bare_type(&child, &type) && glh_die_is_pointer(&type) &&
                   glh_die_follow(&type, DW_AT_type, target);
    GLH_EACH_CHILD (child, record)
        if (dwarf_tag(&child) == DW_TAG_inheritance && depth < GLH_MAX_NESTING &&
            glh_die_bare_type(&child, &type) && operator_target(&type, name, target, depth + 1))
            return true;
    return false;
}

static bool apply(struct glh_path *path, const char *operator, enum glh_path_step_kind kind)
{
    Dwarf_Die type;
    if (!bare_type(path->binary, &path->type, &type))
        return false;
    if (is_pointer(&type)) {
        if (!glh_path_load(path))
            return false;
        path->steps[path->count - 1].kind = kind;
        return true;
    }
    if (dwarf_tag(&type) == DW_TAG_array_type)
        return enter_element(path, &type);
    add_step(path, (struct glh_path_step){kind});
    return glh_die_is_record(&type) && operator_target(&type, operator, & path->type, 0);
}

bool glh_path_index(struct glh_path *path)
{
    return apply(path, "operator[]", GLH_POINTED_ELEMENT);
}

bool glh_path_arrow(struct glh_path *path)
{
    return apply(path, "operator->", GLH_POINTEE);
}

void glh_path_mark_list_end(struct glh_path *path)
{
    struct glh_path_step *last = last_step(path);
    Dwarf_Die node;
    if (!last || last->kind != GLH_MEMBER || last->is_link ||
        !bare_type(path->binary, &path->type, &node) || !glh_die_follow(&node, DW_AT_type, &node) ||
        !bare_type(path->binary, &node, &node) || !glh_die_is_record(&node))
        return;
    GLH_EACH_CHILD (member, &node)
        last->is_list_end |= dwarf_tag(&member) == DW_TAG_member && links_to(&member, &node);
}

void glh_path_append(struct glh_path *path, const struct glh_path *inner, size_t first)
{
    for (size_t i = first; i < inner->count; i++) {
        add_step(path, inner->steps[i]);
        path->type.addr = NULL;
    }
}

bool glh_path_is_indirect(const struct glh_path *path)
{
    return path->count && path->steps[0].kind != GLH_MEMBER && path->steps[0].kind != GLH_ELEMENT;
}

void glh_path_substitute(struct glh_path *path, const struct glh_path *callee)
{
    /* A Fortran array that is passed by its descriptor is the object itself. */
    Dwarf_Die variable = callee->variable, type;
    bool is_indirect =
        glh_path_is_indirect(callee) &&
        !(variable.addr && glh_die_bare_type(&variable, &type) && glh_die_is_descriptor(&type));
    struct glh_path_step *last = last_step(path);
    if (is_indirect && callee->steps[0].kind == GLH_POINTED_ELEMENT && last &&
        last->kind == GLH_POINTEE)
        last->kind = GLH_POINTED_ELEMENT;
    glh_path_append(path, callee, is_indirect);
}

const struct glh_path_step *glh_path_last_member(const struct glh_path *path)
{
    for (size_t i = path->count; i--;)
        if (path->steps[i].kind == GLH_MEMBER)
            return &path->steps[i];
    return NULL;
}

bool glh_paths_equal(const struct glh_path *a, const struct glh_path *b)
{
    if (a->root != b->root || a->name != b->name || a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (a->steps[i].name != b->steps[i].name)
            return false;
    return true;
}

const struct glh_type *glh_path_type(const struct glh_path *path)
{
    Dwarf_Die type = path->type;
    return type.addr ? glh_type_element(glh_type_read(path->binary, &type)) : NULL;
}

const struct glh_type *glh_path_pointee_type(const struct glh_path *path)
{
    Dwarf_Die type = path->type;
    return !path->is_ambiguous && type.addr && glh_die_peel(&type, &type) && is_pointer(&type)
               ? glh_type_element(glh_type_of(path->binary, &type))
               : NULL;
}
