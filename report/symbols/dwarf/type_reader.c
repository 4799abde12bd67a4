#include "report/symbols/dwarf/type_reader.h"

#include <inttypes.h>

#include "report/symbols/dwarf/debug.h"
#include "report/symbols/lang/abbreviate.h"

static const struct glh_type *read_type(glh_binary *binary, Dwarf_Die *type, int depth);

/* A library's inner names, such as value_type and __uint64_t, say less than what they stand for. */
static bool is_informative_typedef(struct glh_debug *debug, Dwarf_Die *type)
{
    const char *name = dwarf_diename(type);
    Dwarf_Die parent;
    if (!name || g_str_has_prefix(name, "__"))
        return false;
    return glh_debug_name(debug, type) == g_intern_string(name) ||
           !glh_debug_parent(debug, type, &parent) || !glh_die_is_record(&parent);
}

static const char *type_name(struct glh_debug *debug, Dwarf_Die *type, int depth);

static const char *target_name(struct glh_debug *debug, Dwarf_Die *type, int depth)
{
    Dwarf_Die target;
    return glh_die_follow(type, DW_AT_type, &target) ? type_name(debug, &target, depth + 1)
                                                     : "void";
}

static const char *tagged_name(struct glh_debug *debug, Dwarf_Die *type, const char *keyword,
                               int depth)
{
    Dwarf_Die defined = *type;
    glh_die_peel(type, &defined);
    const char *name = glh_debug_name(debug, &defined);
    if (!name)
        return glh_intern("%s {...}", keyword);
    const struct glh_language *language = glh_debug_language(debug, type);
    Dwarf_Die value;
    if (glh_name_is_in(language, GLH_COUNTED_BLOCK, name) &&
        glh_template_argument(&defined, &value))
        return glh_intern("%s (shared)", type_name(debug, &value, depth + 1));
    g_autofree char *brief = language->hides_library_paths
                                 ? glh_abbreviate(name, language, GLH_NO_LIBRARY_PATHS, "")
                                 : NULL;
    if (brief)
        return g_intern_string(brief);
    return language->has_tag_keywords ? glh_intern("%s %s", keyword, name) : name;
}

static const char *type_name(struct glh_debug *debug, Dwarf_Die *type, int depth)
{
    const char *target = NULL;
    if (depth > GLH_MAX_NESTING)
        return "?";
    switch (dwarf_tag(type)) {
    case DW_TAG_typedef:
        return is_informative_typedef(debug, type) ? glh_debug_name(debug, type)
                                                   : target_name(debug, type, depth);
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
        return tagged_name(debug, type, "struct", depth);
    case DW_TAG_union_type:
        return tagged_name(debug, type, "union", depth);
    case DW_TAG_enumeration_type:
        return tagged_name(debug, type, "enum", depth);
    case DW_TAG_pointer_type:
        if (dwarf_diename(type) && glh_debug_language(debug, type)->hides_library_paths)
            return tagged_name(debug, type, "", depth);
        target = target_name(debug, type, depth);
        return glh_intern("%s%s", target, g_str_has_suffix(target, "*") ? "*" : " *");
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        return glh_intern("%s &", target_name(debug, type, depth));
    case DW_TAG_array_type:
        return glh_intern("%s%s", target_name(debug, type, depth),
                          glh_debug_language(debug, type)->any_element);
    case DW_TAG_subroutine_type:
        return "function";
    case DW_TAG_string_type:
        return "character";
    default:
        return dwarf_diename(type) ?: target_name(debug, type, depth);
    }
}

static char *declare(struct glh_debug *debug, Dwarf_Die *die, const char *inner, int depth);

static char *with_parameters(struct glh_debug *debug, Dwarf_Die *function, const char *inner,
                             int depth)
{
    g_autoptr(GString) list = g_string_new(NULL);
    GLH_EACH_CHILD (child, function) {
        g_autofree char *parameter = dwarf_tag(&child) == DW_TAG_unspecified_parameters
                                         ? g_strdup(list->len ? "..." : "")
                                         : declare(debug, &child, "", depth + 1);
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", parameter);
    }
    bool takes_none = !list->len && dwarf_hasattr(function, DW_AT_prototyped);
    return g_strdup_printf("%s(%s)", inner, takes_none ? "void" : list->str);
}

static char *with_bounds(Dwarf_Die *array, const char *inner)
{
    GString *text = g_string_new(inner);
    GLH_EACH_CHILD (subrange, array)
        g_string_append_printf(text, "[%.0" PRIu64 "]", glh_die_extent(&subrange));
    return g_string_free(text, false);
}

static const char *qualifier_of(int tag)
{
    return tag == DW_TAG_const_type      ? "const"
           : tag == DW_TAG_volatile_type ? "volatile"
           : tag == DW_TAG_atomic_type   ? "_Atomic"
           : tag == DW_TAG_restrict_type ? "__restrict"
                                         : NULL;
}

static char *with_words(const char *first, const char *second)
{
    return g_strconcat(first, *second ? " " : "", second, NULL);
}

/* The tag of a die's type, past any qualifiers; 0 for void. */
static int bare_target_tag(Dwarf_Die die)
{
    for (int depth = 0; depth < GLH_MAX_NESTING && glh_die_follow(&die, DW_AT_type, &die); depth++)
        if (!qualifier_of(dwarf_tag(&die)))
            return dwarf_tag(&die);
    return 0;
}

/* Declares `inner` to have the type that `die` refers to, as C does: from the inside out. */
static char *declare(struct glh_debug *debug, Dwarf_Die *die, const char *inner, int depth)
{
    Dwarf_Die type;
    if (depth > GLH_MAX_NESTING || !glh_die_follow(die, DW_AT_type, &type))
        return with_words("void", inner);
    int tag = dwarf_tag(&type), target = bare_target_tag(type);
    g_autofree char *outer = NULL;
    if (qualifier_of(tag) && target == DW_TAG_pointer_type) {
        outer = with_words(qualifier_of(tag), inner);
    } else if (qualifier_of(tag) && target == DW_TAG_array_type) {
        outer = g_strdup(inner); /* its elements have the qualifier too */
    } else if (qualifier_of(tag)) {
        g_autofree char *rest = declare(debug, &type, inner, depth + 1);
        return with_words(qualifier_of(tag), rest);
    } else if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type) {
        bool binds_tighter = target == DW_TAG_array_type || target == DW_TAG_subroutine_type;
        outer = g_strdup_printf(binds_tighter ? "(%c%s)" : "%c%s",
                                tag == DW_TAG_pointer_type ? '*' : '&', inner);
    } else if (tag == DW_TAG_array_type) {
        outer = with_bounds(&type, inner);
    } else if (tag == DW_TAG_subroutine_type) {
        outer = with_parameters(debug, &type, inner, depth);
    } else {
        return with_words(type_name(debug, &type, depth), inner);
    }
    return declare(debug, &type, outer, depth + 1);
}

static const struct glh_type *array_of(glh_binary *binary, const struct glh_type *element,
                                       uint64_t count, const struct glh_language *language)
{
    g_autofree char *extent = count ? g_strdup_printf("%" PRIu64, count) : g_strdup("");
    g_autofree char *name = language->array_name(element, extent);
    return glh_type_intern(binary->symbolizer,
                           &(struct glh_type){.kind = GLH_TYPE_ARRAY,
                                              .name = g_intern_string(name),
                                              .bytes = count * element->bytes,
                                              .element = element,
                                              .language = language->language_of_types,
                                              .is_open_ended = !count});
}

static const struct glh_type *read_array(glh_binary *binary, Dwarf_Die *array, int depth)
{
    Dwarf_Die element;
    uint64_t counts[GLH_MAX_RANK];
    size_t rank = 0;
    const struct glh_language *language = glh_debug_language(binary->debug, array);
    GLH_EACH_CHILD (subrange, array)
        if (rank < GLH_MAX_RANK)
            counts[rank++] = glh_die_extent(&subrange);
    const struct glh_type *type =
        glh_die_follow(array, DW_AT_type, &element) ? read_type(binary, &element, depth) : NULL;
    for (size_t i = 0; type && i < rank; i++)
        type =
            array_of(binary, type, counts[language->is_column_major ? i : rank - 1 - i], language);
    return type;
}

bool glh_template_argument(Dwarf_Die *die, Dwarf_Die *argument)
{
    GLH_EACH_CHILD (child, die)
        if (dwarf_tag(&child) == DW_TAG_template_type_parameter)
            return glh_die_follow(&child, DW_AT_type, argument);
    return false;
}

/* libstdc++'s nodes keep their value in raw bytes. Replaces that member's type by the value's. */
static bool unwrap_payload(Dwarf_Die *type)
{
    Dwarf_Die bare;
    const char *name = glh_die_peel(type, &bare) ? dwarf_diename(&bare) : NULL;
    return glh_name_is(GLH_RAW_STORAGE, name) && glh_template_argument(&bare, type);
}

static void read_bits(Dwarf_Die *die, struct glh_member *member)
{
    uint64_t first = glh_die_number(die, DW_AT_data_bit_offset, member->offset * 8);
    if (dwarf_hasattr(die, DW_AT_bit_offset)) /* the older form counts from the highest bit */
        first += glh_die_number(die, DW_AT_byte_size, member->bytes) * 8 -
                 glh_die_number(die, DW_AT_bit_offset, 0) - member->bits;
    member->offset = first / 8;
    member->bit_offset = first % 8;
    member->bytes = (member->bit_offset + member->bits + 7) / 8;
}

static bool read_member(glh_binary *binary, Dwarf_Die *die, struct glh_member *member, int depth)
{
    Dwarf_Die type;
    *member = (struct glh_member){.is_base = dwarf_tag(die) == DW_TAG_inheritance};
    if (!glh_die_member_offset(die, &member->offset) || !glh_die_follow(die, DW_AT_type, &type))
        return false;
    bool is_payload = unwrap_payload(&type);
    member->type = read_type(binary, &type, depth);
    if (!member->type)
        return false;
    const char *name = dwarf_diename(die);
    if (is_payload)
        name = member->type->member_count ? NULL : "value";
    else if (name && g_str_has_prefix(name, "_vptr"))
        name = "_vptr";
    else if (glh_name_is(GLH_HIDDEN_MEMBER, name))
        name = NULL;
    else if (name && g_str_has_prefix(name, "__") && g_ascii_isdigit(name[2])) /* of a Rust tuple */
        name += 2;
    else if (!name && dwarf_hasattr(die, DW_AT_artificial))
        name = "(tag)";
    member->name = g_intern_string(name);
    member->bytes = member->type->bytes;
    member->bits = glh_die_number(die, DW_AT_bit_size, 0);
    if (member->bits)
        read_bits(die, member);
    if (name && !is_payload && member->type->language == GLH_C) {
        g_autofree char *declaration = declare(binary->debug, die, name, 0);
        member->declaration = g_intern_string(declaration);
    }
    return true;
}

static int member_order(const void *left, const void *right)
{
    return GLH_ORDER(((const struct glh_member *)left)->offset,
                     ((const struct glh_member *)right)->offset);
}

/* clang only declares a class that a library defines; such a member reaches to the next. */
static void size_opaque_members(GArray *members, uint64_t record_bytes)
{
    uint64_t end = record_bytes;
    for (size_t i = members->len; i--;) {
        struct glh_member *member = &g_array_index(members, struct glh_member, i);
        if (!member->bytes && !member->type->element && end > member->offset)
            member->bytes = end - member->offset;
        end = member->offset;
    }
}

/* The variants of a Rust enum become members that overlap. */
static void add_members(glh_binary *binary, Dwarf_Die *record, GArray *members, int depth)
{
    struct glh_member member;
    GLH_EACH_CHILD (child, record) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_variant_part || tag == DW_TAG_variant) && depth < GLH_MAX_NESTING)
            add_members(binary, &child, members, depth + 1);
        else if (read_member(binary, &child, &member, depth) &&
                 (dwarf_tag(record) != DW_TAG_variant || member.type->member_count))
            g_array_append_val(members, member);
    }
}

static const struct glh_type *read_record(glh_binary *binary, Dwarf_Die *record,
                                          struct glh_type *draft, int depth)
{
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(struct glh_member));
    add_members(binary, record, members, depth);
    g_array_sort(members, member_order);
    size_opaque_members(members, draft->bytes);
    draft->kind = dwarf_tag(record) == DW_TAG_union_type ? GLH_TYPE_UNION : GLH_TYPE_STRUCT;
    draft->members = (const struct glh_member *)(void *)members->data;
    draft->member_count = members->len;
    draft->is_open_ended = members->len && draft->members[members->len - 1].type->is_open_ended;
    return glh_type_intern(binary->symbolizer, draft);
}

static const struct glh_type *convert(glh_binary *binary, Dwarf_Die *type, int depth)
{
    Dwarf_Die bare;
    if (!glh_die_peel(type, &bare))
        return NULL;
    if (dwarf_tag(&bare) == DW_TAG_array_type && !glh_die_is_descriptor(&bare))
        return read_array(binary, &bare, depth);
    Dwarf_Die value;
    const struct glh_language *language = glh_debug_language(binary->debug, &bare);
    if (language->names[GLH_TRANSPARENT] &&
        glh_name_is_in(language, GLH_TRANSPARENT, glh_debug_name(binary->debug, &bare)) &&
        glh_template_argument(&bare, &value))
        return read_type(binary, &value, depth);
    glh_debug_complete(binary->debug, &bare);
    struct glh_type draft = {.name = g_intern_string(type_name(binary->debug, type, 0)),
                             .bytes = glh_die_bytes(&bare),
                             .language = language->language_of_types};
    if (glh_die_is_record(&bare))
        return read_record(binary, &bare, &draft, depth);
    if (glh_die_is_pointer(&bare) || glh_die_is_descriptor(&bare))
        draft.kind = GLH_TYPE_POINTER;
    return glh_type_intern(binary->symbolizer, &draft);
}

static const struct glh_type *read_type(glh_binary *binary, Dwarf_Die *type, int depth)
{
    GHashTable *known = binary->debug->types;
    void *result = NULL;
    if (depth > GLH_MAX_NESTING || g_hash_table_lookup_extended(known, type->addr, NULL, &result))
        return result;
    g_hash_table_insert(known, type->addr, NULL); /* a damaged type may hold itself */
    result = (void *)convert(binary, type, depth + 1);
    g_hash_table_insert(known, type->addr, result);
    return result;
}

const struct glh_type *glh_type_read(glh_binary *binary, Dwarf_Die *type)
{
    return read_type(binary, type, 0);
}

const struct glh_type *glh_type_of(glh_binary *binary, Dwarf_Die *die)
{
    Dwarf_Die type;
    return glh_die_follow(die, DW_AT_type, &type) ? glh_type_read(binary, &type) : NULL;
}
