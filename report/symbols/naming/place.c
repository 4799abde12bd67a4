#include "report/symbols/naming/place.h"

#include <string.h>

#include "report/symbols/dwarf/type_reader.h"

static void reset(struct glh_place *place, const char *text, int64_t offset)
{
    *place = (struct glh_place){
        .binary = place->binary, .home_class = place->home_class, .offset = offset};
    g_strlcpy(place->text, text, sizeof place->text);
}

static bool is_artificial(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    bool flag = false;
    return !dwarf_formflag(dwarf_attr_integrate(die, DW_AT_artificial, &attribute), &flag) && flag;
}

bool glh_place_in_variable(struct glh_place *place, Dwarf_Die *variable, int64_t offset)
{
    const char *name = dwarf_diename(variable) ?: "";
    if (!strcmp(name, "__closure"))
        name = "this";
    else if (is_artificial(variable) && g_str_has_prefix(name, "__"))
        name = "";
    reset(place, name, offset);
    place->is_parameter = dwarf_tag(variable) == DW_TAG_formal_parameter;
    return glh_die_follow(variable, DW_AT_type, &place->type);
}

bool glh_place_in_global(struct glh_place *place, uint64_t address)
{
    struct glh_debug *debug = glh_binary_debug(place->binary);
    const struct glh_symbol *symbol = glh_intervals_find(place->binary->image.symbols, address);
    Dwarf_Die variable;
    uint64_t start = 0;
    if (!symbol)
        return false;
    if (!debug || !glh_debug_static(debug, false, symbol, address, &variable, &start)) {
        reset(place, glh_symbol_name(symbol->name), address - symbol->range.start);
        return true;
    }
    bool is_typed = glh_place_in_variable(place, &variable, address - start);
    g_strlcpy(place->text, glh_debug_name(debug, &variable) ?: "", sizeof place->text);
    return is_typed;
}

static void append(struct glh_place *place, const char *text)
{
    if (*place->text)
        g_strlcat(place->text, text, sizeof place->text);
}

static bool is_library_class(struct glh_debug *debug, Dwarf_Die *type)
{
    const char *name = glh_die_is_record(type) ? glh_debug_name(debug, type) : NULL;
    Dwarf_Die outer;
    if (!name)
        return glh_die_is_record(type) && glh_debug_parent(debug, type, &outer) &&
               glh_die_is_record(&outer) && is_library_class(debug, &outer);
    return glh_name_is(GLH_STANDARD_NAME, name) ||
           (strstr(name, "::") &&
            glh_name_is(GLH_SYSTEM_SOURCE, glh_debug_file(debug, type, DW_AT_decl_file)));
}

static void name_member(struct glh_place *place, Dwarf_Die *record, const char *name,
                        Dwarf_Die *type)
{
    struct glh_debug *debug = place->binary->debug;
    const char *class = glh_debug_name(debug, record);
    bool is_this = !strcmp(place->text, "this"),
         is_fortran = glh_die_language(record) == GLH_FORTRAN;
    Dwarf_Die bare;
    if (class && (is_this || class == place->home_class ||
                  (glh_die_peel(type, &bare) && is_library_class(debug, &bare)))) {
        g_snprintf(place->text, sizeof place->text, "%s::%s", class, name);
        place->is_borrowed = false;
    } else if (is_this) { /* what a lambda captured */
        g_strlcpy(place->text, name + (g_str_has_prefix(name, "__") ? 2 : 0), sizeof place->text);
    } else {
        if (place->is_pointee && place->is_indexed)
            append(place, is_fortran ? "(:)" : "[]");
        bool is_arrow = place->is_pointee && !place->is_indexed && !place->is_by_reference;
        append(place, is_fortran ? "%" : is_arrow ? "->" : ".");
        append(place, name);
    }
    place->is_pointee = place->is_parameter = false;
}

/* The place is a whole element of what a pointer points to. */
static void name_element(struct glh_place *place, bool is_container)
{
    bool is_single = !place->is_indexed && !place->is_in_library;
    if (!place->is_pointee)
        return;
    place->is_pointee = false;
    if (is_single && (place->is_by_reference || is_container))
        return;
    g_autofree char *pointer = g_strdup(place->text);
    if (is_single && place->is_parameter && *pointer)
        g_snprintf(place->text, sizeof place->text, "*%s", pointer);
    else
        append(place, glh_die_language(&place->type) == GLH_FORTRAN ? "(:)" : "[]");
}

static bool enter_member(struct glh_place *place, Dwarf_Die *record, Dwarf_Die *member)
{
    const char *name = dwarf_diename(member);
    if (!glh_die_follow(member, DW_AT_type, &place->type))
        return false;
    /* gfortran wraps a polymorphic argument in a struct of its own. */
    if (!g_strcmp0(name, "_data") && glh_die_language(record) == GLH_FORTRAN)
        place->is_pointee = false;
    else if (name && !place->is_in_library)
        name_member(place, record, name, &place->type);
    return true;
}

static bool descend(struct glh_place *place, enum glh_goal goal, int depth);

static bool holds(struct glh_debug *debug, Dwarf_Die *member, uint64_t offset)
{
    Dwarf_Die type;
    if (!glh_die_bare_type(member, &type))
        return false;
    glh_debug_complete(debug, &type);
    uint64_t bytes = glh_die_bytes(&type);
    return offset < bytes || (!bytes && (!offset || dwarf_tag(&type) == DW_TAG_array_type));
}

static bool descend_record(struct glh_place *place, Dwarf_Die *record, enum glh_goal goal,
                           int depth)
{
    const struct glh_place start = *place;
    bool found = false;
    GLH_EACH_CHILD (member, record) {
        uint64_t offset = 0;
        if (!glh_die_member_offset(&member, &offset) || offset > (uint64_t)start.offset ||
            !holds(place->binary->debug, &member, start.offset - offset))
            continue;
        struct glh_place inner = start;
        inner.offset -= (int64_t)offset;
        if (!enter_member(&inner, record, &member) || !descend(&inner, goal, depth + 1))
            continue;
        if (found)
            place->is_doubtful = true;
        else
            *place = inner;
        found = true;
        if (dwarf_tag(record) != DW_TAG_union_type)
            break;
    }
    return found;
}

static bool wrap_offset(struct glh_place *place, Dwarf_Die *element)
{
    int64_t bytes = (int64_t)glh_die_bytes(element);
    if (bytes <= 0)
        return !place->offset;
    place->is_indexed |= place->offset < 0 || place->offset >= bytes;
    place->offset = (place->offset % bytes + bytes) % bytes;
    return true;
}

static bool descend_array(struct glh_place *place, Dwarf_Die *array, enum glh_goal goal, int depth)
{
    name_element(place, true);
    if (!glh_die_follow(array, DW_AT_type, &place->type) || !wrap_offset(place, &place->type))
        return false;
    if (!place->is_in_library)
        append(place, glh_die_language(array) == GLH_FORTRAN ? "(:)" : "[]");
    return descend(place, goal, depth + 1);
}

static bool descend(struct glh_place *place, enum glh_goal goal, int depth)
{
    Dwarf_Die type;
    if (depth > GLH_MAX_NESTING || !glh_die_peel(&place->type, &type))
        return false;
    if (glh_die_is_pointer(&type) || glh_die_is_descriptor(&type)) {
        name_element(place, false);
        return goal == GLH_TO_POINTER && !place->offset;
    }
    if (dwarf_tag(&type) == DW_TAG_array_type)
        return descend_array(place, &type, goal, depth);
    if (!glh_die_is_record(&type))
        return false;
    glh_debug_complete(place->binary->debug, &type);
    bool is_library = is_library_class(place->binary->debug, &type);
    if (is_library)
        name_element(place, true);
    if (is_library && goal == GLH_TO_CONTAINER && !place->offset)
        return true;
    place->is_in_library = is_library;
    return descend_record(place, &type, goal, depth);
}

static bool is_open_ended(const struct glh_place *place, Dwarf_Die *type)
{
    const struct glh_type *plain = glh_type_read(place->binary, type);
    return plain && plain->is_open_ended;
}

bool glh_place_descend(struct glh_place *place, enum glh_goal goal)
{
    Dwarf_Die type;
    if (!place->type.addr || !glh_die_peel(&place->type, &type))
        return false;
    glh_debug_complete(place->binary->debug, &type);
    bool is_outside = (uint64_t)place->offset >= glh_die_bytes(&type);
    if (place->is_pointee && is_outside && !is_open_ended(place, &type) &&
        !wrap_offset(place, &type))
        return false;
    return descend(place, goal, 0);
}

bool glh_place_load(struct glh_place *place)
{
    Dwarf_Die pointer;
    if (!glh_place_descend(place, GLH_TO_POINTER) || !glh_die_peel(&place->type, &pointer))
        return false;
    if (!glh_die_follow(&pointer, DW_AT_type, &place->type))
        place->type.addr = NULL;
    place->is_pointee = true;
    place->is_indexed = glh_die_is_descriptor(&pointer);
    place->is_by_reference = !place->is_indexed && (dwarf_tag(&pointer) != DW_TAG_pointer_type ||
                                                    glh_die_language(&pointer) == GLH_FORTRAN);
    return true;
}

static bool select_in(struct glh_place *place, const char *name, int depth)
{
    Dwarf_Die record;
    if (depth > GLH_MAX_NESTING || !place->type.addr || !glh_die_peel(&place->type, &record) ||
        !glh_die_is_record(&record))
        return false;
    glh_debug_complete(place->binary->debug, &record);
    GLH_EACH_CHILD (member, &record) {
        uint64_t offset = 0;
        const char *own = dwarf_diename(&member);
        struct glh_place inner = *place;
        if (glh_die_member_offset(&member, &offset) && (!own || !strcmp(own, name)) &&
            enter_member(&inner, &record, &member) && (own || select_in(&inner, name, depth + 1))) {
            *place = inner;
            return true;
        }
    }
    return false;
}

bool glh_place_select(struct glh_place *place, const char *member)
{
    return select_in(place, member, 0);
}

const struct glh_type *glh_place_type(const struct glh_place *place)
{
    Dwarf_Die type = place->type;
    return type.addr ? glh_type_element(glh_type_read(place->binary, &type)) : NULL;
}
