#include "report/symbols/binary/types.h"

#include <inttypes.h>
#include <string.h>

#include "report/symbols/binary/binary.h"

const struct glh_type *glh_type_intern(glh_symbolizer *symbolizer, const struct glh_type *draft)
{
    g_autoptr(GString) key = g_string_new("");
    g_string_printf(key, "%d %p %" PRIu64 " %p %d %d", draft->kind, (void *)draft->name,
                    draft->bytes, (void *)draft->element, draft->is_fortran, draft->is_open_ended);
    for (size_t i = 0; i < draft->member_count; i++) {
        const struct glh_member *member = &draft->members[i];
        g_string_append_printf(key, ";%p %p %" PRIu64 " %u %u", (void *)member->name,
                               (void *)member->type, member->offset, member->bit_offset,
                               member->bits);
    }
    struct glh_type *type = g_hash_table_lookup(symbolizer->types, key->str);
    if (!type) {
        type = glh_keep(symbolizer, draft, sizeof *draft);
        type->members =
            glh_keep(symbolizer, draft->members, draft->member_count * sizeof *draft->members);
        g_hash_table_insert(symbolizer->types, g_strdup(key->str), type);
    }
    return type;
}

const struct glh_type *glh_type_element(const struct glh_type *type)
{
    while (type && type->element)
        type = type->element;
    return type;
}

bool glh_member_holds(const struct glh_member *member, uint64_t offset)
{
    return offset >= member->offset &&
           (offset - member->offset < member->bytes || member->type->is_open_ended);
}

static void append_member(GString *path, const struct glh_type *record, const char *name,
                          bool is_first)
{
    if (name && !is_first)
        g_string_append_c(path, record->is_fortran ? '%' : '.');
    g_string_append(path, name ? name : "");
}

static bool descend(const struct glh_type *type, uint64_t offset, GString *path,
                    struct glh_field *field);

/* Members overlap in a union, as bit-fields, and where a base's padding is reused. */
static bool descend_record(const struct glh_type *record, uint64_t offset, GString *path,
                           struct glh_field *field)
{
    g_autofree char *prefix = g_strdup(path->str);
    struct glh_field start = *field;
    bool found = false;
    for (size_t i = 0; i < record->member_count && path->len < sizeof field->name; i++) {
        const struct glh_member *member = &record->members[i];
        if (!glh_member_holds(member, offset))
            continue;
        struct glh_field inner = start;
        g_autoptr(GString) branch = g_string_new(found ? "" : prefix);
        inner.offset += member->offset;
        inner.bytes = member->bytes;
        append_member(branch, record, member->name, !branch->len);
        if (!descend(member->type, offset - member->offset, branch, &inner))
            continue;
        if (found) {
            g_string_append_printf(path, "|%s", branch->str);
        } else {
            g_string_assign(path, branch->str);
            *field = inner;
        }
        found = true;
    }
    return found;
}

static bool descend(const struct glh_type *type, uint64_t offset, GString *path,
                    struct glh_field *field)
{
    if (type->element) {
        const struct glh_type *element = glh_type_element(type);
        g_string_append(path, type->is_fortran ? "(:)" : "[]");
        return descend(element, element->bytes ? offset % element->bytes : 0, path, field);
    }
    if (type->member_count)
        return descend_record(type, offset, path, field);
    field->type = type;
    /* An empty base class or allocator shares its byte with a real member. */
    return type->kind != GLH_TYPE_STRUCT || type->bytes != 1;
}

bool glh_type_field(const struct glh_type *type, uint64_t offset, struct glh_field *field)
{
    *field = (struct glh_field){0};
    if (!type || !glh_type_element(type)->member_count)
        return false;
    g_autoptr(GString) path = g_string_new("");
    if (!descend(type, offset, path, field))
        return false;
    g_strlcpy(field->name, path->len ? path->str : field->type->name, sizeof field->name);
    return true;
}

/* Fortran's first index varies fastest, and starts at 1. */
static const struct glh_type *append_indexes(const struct glh_type *array, uint64_t *offset,
                                             GString *path)
{
    size_t start = path->len;
    const struct glh_type *type = array;
    for (; type->element && type->element->bytes; type = type->element) {
        uint64_t index = *offset / type->element->bytes;
        *offset %= type->element->bytes;
        if (array->is_fortran) {
            g_autofree char *text =
                g_strdup_printf("%" PRIu64 "%c", index + 1, type == array ? ')' : ',');
            g_string_insert(path, start, text);
        } else {
            g_string_append_printf(path, "[%" PRIu64 "]", index);
        }
    }
    if (array->is_fortran && path->len > start)
        g_string_insert_c(path, start, '(');
    return type->element ? NULL : type;
}

static const struct glh_type *append_holder(const struct glh_type *record, uint64_t *offset,
                                            GString *path)
{
    struct glh_field unused;
    for (size_t i = 0; i < record->member_count; i++) {
        const struct glh_member *member = &record->members[i];
        if (!glh_member_holds(member, *offset) ||
            (member->is_base && !glh_type_field(member->type, *offset - member->offset, &unused)))
            continue;
        append_member(path, record, member->name, false);
        *offset -= member->offset;
        return member->type;
    }
    return NULL;
}

void glh_type_append_path(const struct glh_type *type, uint64_t offset, GString *path)
{
    while (type)
        type = type->element ? append_indexes(type, &offset, path)
                             : append_holder(type, &offset, path);
}
