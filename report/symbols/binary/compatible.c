#include "report/symbols/binary/compatible.h"

#include <string.h>

bool glh_type_is_byte(const struct glh_type *type)
{
    return type->kind == GLH_TYPE_SCALAR && type->bytes == 1;
}

static bool starts_with_members(const struct glh_type *type, const struct glh_type *start)
{
    if (!start->member_count || start->member_count > type->member_count ||
        type->kind != start->kind)
        return false;
    for (size_t i = 0; i < start->member_count; i++) {
        const struct glh_member *a = &type->members[i], *b = &start->members[i];
        if (a->name != b->name || a->offset != b->offset || !glh_types_compatible(a->type, b->type))
            return false;
    }
    return true;
}

static bool is_floating(const struct glh_type *type)
{
    return strstr(type->name, "double") || strstr(type->name, "float") ||
           strstr(type->name, "real") || !strcmp(type->name, "f32") || !strcmp(type->name, "f64");
}

bool glh_types_compatible(const struct glh_type *a, const struct glh_type *b)
{
    if (a == b || a->kind != b->kind || a->bytes != b->bytes || a->member_count != b->member_count)
        return a == b;
    if (a->element && b->element)
        return glh_types_compatible(a->element, b->element);
    if (a->kind == GLH_TYPE_SCALAR)
        return is_floating(a) == is_floating(b);
    return a->kind == GLH_TYPE_POINTER || starts_with_members(a, b);
}

bool glh_type_has_at(const struct glh_type *outer, uint64_t offset, const struct glh_type *inner)
{
    if (!offset && glh_types_compatible(outer, inner))
        return true;
    if (outer->element)
        return outer->element->bytes &&
               glh_type_has_at(outer->element, offset % outer->element->bytes, inner);
    for (const struct glh_member *member = outer->members;
         member < outer->members + outer->member_count; member++)
        if (glh_member_holds(member, offset) &&
            glh_type_has_at(member->type, offset - member->offset, inner))
            return true;
    return !offset && starts_with_members(outer, inner);
}

bool glh_type_extends(const struct glh_type *derived, const struct glh_type *base)
{
    return !glh_types_compatible(derived, base) && glh_type_has_at(derived, 0, base);
}
