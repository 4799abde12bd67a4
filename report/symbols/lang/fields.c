#include "report/symbols/lang/fields.h"

#include "report/symbols/lang/language.h"

static void append_member(GString *path, const struct glh_type *record, const char *name,
                          bool is_first)
{
    if (name && !is_first)
        g_string_append(path, glh_language(record->language)->member);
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
        g_string_append(path, glh_language(type->language)->any_element);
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

static const struct glh_type *append_indexes(const struct glh_type *array, uint64_t *offset,
                                             GString *path)
{
    uint64_t indexes[GLH_MAX_RANK];
    size_t rank = 0;
    const struct glh_type *type = array;
    for (; type->element && type->element->bytes && rank < GLH_MAX_RANK; type = type->element) {
        indexes[rank++] = *offset / type->element->bytes;
        *offset %= type->element->bytes;
    }
    if (rank)
        glh_language(array->language)->append_indexes(path, indexes, rank);
    return type->element ? NULL : type;
}

static const struct glh_type *append_member_at(const struct glh_type *record, uint64_t *offset,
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
                             : append_member_at(type, &offset, path);
}
