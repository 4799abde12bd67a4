/* A change as source to paste. */
#include <inttypes.h>

#include "report/analysis/compare/whatif/members.h"
#include "report/analysis/profile/layout.h"
#include "report/views/common/whatif_words.h"

enum { MOST_NESTING = 8 };

struct edit {
    GString *text;
    const glh_object *object;
    const struct glh_mapping *mapping;
    const char *name; /* the object's, or a stand-in where that is no expression */
    bool is_fortran, is_c;
};

static void add_comment(const struct edit *edit, const char *format, ...) G_GNUC_PRINTF(2, 3);
static void add_comment(const struct edit *edit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *words = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_append_printf(edit->text, edit->is_fortran ? "! %s\n" : "/* %s */\n", words);
}

/* "particle" of "struct particle", "type(particle)" or "sim::particle". */
static char *bare_name(const struct glh_type *type)
{
    g_autofree char *name = g_strndup(type->name, strcspn(type->name, "<)"));
    const char *start = name + strlen(name);
    while (start > name && (g_ascii_isalnum(start[-1]) || start[-1] == '_'))
        start--;
    return g_strdup(*start && !strchr(type->name, '{') ? start : "element");
}

static void add_fortran_member(GString *text, const struct glh_member *member)
{
    const struct glh_type *element = glh_type_element(member->type);
    const char *type = element ? element->name : "?";
    bool is_derived = element && element->kind == GLH_TYPE_STRUCT && !strchr(type, '(');
    const char *bounds = element && g_str_has_prefix(member->type->name, type)
                             ? member->type->name + strlen(type)
                             : "";
    g_string_append_printf(text, "    %s%s%s :: %s%s\n", is_derived ? "type(" : "", type,
                           is_derived ? ")" : "", member->name ?: "", bounds);
}

static void add_member(const struct edit *edit, const struct glh_member *member, int depth)
{
    const struct glh_type *type = member->type;
    if (edit->is_fortran) {
        add_fortran_member(edit->text, member);
    } else if (type && type->member_count && depth < MOST_NESTING &&
               (!member->name || strchr(type->name, '{'))) {
        g_string_append_printf(edit->text, "%*s%s {\n", 4 * depth, "",
                               type->kind == GLH_TYPE_UNION ? "union" : "struct");
        for (size_t i = 0; i < type->member_count; i++)
            add_member(edit, &type->members[i], depth + 1);
        g_string_append_printf(edit->text, "%*s}%s%s;\n", 4 * depth, "", member->name ? " " : "",
                               member->name ?: "");
    } else {
        g_autofree char *plain = glh_member_declaration(member);
        g_string_append_printf(edit->text, "%*s%s", 4 * depth, "", member->declaration ?: plain);
        if (member->declaration && member->bits)
            g_string_append_printf(edit->text, " : %u", member->bits);
        g_string_append(edit->text, ";\n");
    }
}

static bool is_typedef(const struct edit *edit)
{
    return edit->is_c && !g_str_has_prefix(edit->object->type->name, "struct ");
}

static void open_struct(const struct edit *edit, const char *name, const GArray *units)
{
    if (edit->is_fortran) {
        g_string_append_printf(edit->text, "type :: %s\n", name);
        return;
    }
    g_string_append_printf(edit->text, "%sstruct %s", is_typedef(edit) ? "typedef " : "", name);
    const char *separator = " : ";
    GLH_EACH (const struct glh_unit, unit, units) {
        if (unit->members->is_base && unit->members->type) {
            g_string_append_printf(edit->text, "%s%s", separator, unit->members->type->name);
            separator = ", ";
        }
    }
    g_string_append(edit->text, " {\n");
}

static void add_struct(const struct edit *edit, const char *name, const struct glh_new_struct *made,
                       bool is_packed, uint64_t alignment)
{
    open_struct(edit, name, made->units);
    GLH_EACH (const struct glh_unit, unit, made->units)
        for (size_t i = 0; i < unit->member_count; i++)
            if (!glh_member_is_fixed(&unit->members[i]))
                add_member(edit, &unit->members[i], 1);
    if (edit->is_fortran) {
        g_string_append_printf(edit->text, "end type %s ", name);
    } else {
        g_string_append(edit->text, is_packed ? "} __attribute__((packed))" : "}");
        if (alignment)
            g_string_append_printf(edit->text, " __attribute__((aligned(%" PRIu64 ")))", alignment);
        g_string_append_printf(edit->text, "%s%s; ", is_typedef(edit) ? " " : "",
                               is_typedef(edit) ? name : "");
    }
    add_comment(edit, "%" PRIu64 " bytes, for %" PRIu64 " now", made->bytes,
                edit->object->type->bytes);
}

static void edit_members(const struct edit *edit, const glh_relayout *change)
{
    g_auto(glh_new_layout) layout = {0};
    glh_new_layout_make(&layout, edit->object->type, change, NULL);
    g_autofree char *name = bare_name(edit->object->type), *hot = g_strconcat(name, "_hot", NULL);
    if (change->kind == GLH_SPLIT)
        add_struct(edit, hot, &layout.split_off, layout.is_packed, 0);
    add_struct(edit, name, &layout.staying, layout.is_packed, layout.stated_alignment);
    if (change->kind == GLH_SPLIT)
        add_comment(edit, "Keep an array of %s beside %s, with the same indices.", hot, edit->name);
}

static void edit_padding(const struct edit *edit)
{
    const struct glh_type *type = edit->object->type;
    uint64_t row = edit->mapping->row_bytes, extra = edit->mapping->extra_bytes;
    uint64_t bytes =
        type && type->bytes && row % type->bytes == 0 && extra % type->bytes == 0 ? type->bytes : 1;
    if (type && type->member_count && type->bytes > row && !edit->is_fortran) {
        g_string_append_printf(edit->text, "char padding[%" PRIu64 "]; ", extra);
        add_comment(edit, "after each %" PRIu64 " bytes of %s", row, type->name);
        return;
    }
    if (type && type->member_count && type->bytes == row) {
        g_string_append_printf(edit->text,
                               edit->is_fortran ? "character :: padding(%" PRIu64 ") "
                                                : "char padding[%" PRIu64 "]; ",
                               extra);
        add_comment(edit, "as the last member of %s", type->name);
        return;
    }
    g_string_append_printf(edit->text,
                           edit->is_fortran ? "integer, parameter :: pitch = %" PRIu64 " "
                                            : "enum { PITCH = %" PRIu64 " }; ",
                           (row + extra) / bytes);
    add_comment(edit, "%s from one %s to the next, for %" PRIu64 " now",
                type && bytes == type->bytes ? "elements" : "bytes",
                edit->is_fortran ? "column" : "row", row / bytes);
    add_comment(edit,
                edit->is_fortran ? "Make it the first extent of %s, and keep the loops' bounds."
                                 : "Allocate ROWS * PITCH, and use %s[row * PITCH + column].",
                edit->name);
}

static void edit_matrix(const struct edit *edit)
{
    uint64_t rows = edit->mapping->rows, columns = edit->mapping->columns;
    if (edit->is_fortran) {
        g_string_append_printf(edit->text, "dimension %s(%" PRIu64 ", %" PRIu64 ") ", edit->name,
                               rows, columns);
        add_comment(edit, "for (%" PRIu64 ", %" PRIu64 ") now; swap its two indices everywhere",
                    columns, rows);
        return;
    }
    g_string_append_printf(edit->text, "#define AT(row, column) ((column) * %" PRIu64 " + (row))\n",
                           rows);
    if (edit->mapping->row_bytes)
        add_comment(edit, "Make %s one block, and use [AT(row, column)] for [row][column].",
                    edit->name);
    else
        add_comment(edit, "Use %s[AT(row, column)] for %s[row * %" PRIu64 " + column].", edit->name,
                    edit->name, columns);
}

static void edit_arena(const struct edit *edit)
{
    const struct glh_type *type = edit->object->type;
    const struct glh_heap_counts *heap = &edit->object->heap;
    bool is_one_each = type && heap->bytes == heap->allocations * type->bytes;
    if (edit->is_fortran) {
        g_autofree char *name = is_one_each ? bare_name(type) : g_strdup("element");
        g_string_append_printf(edit->text, "type(%s), target :: arena(%" PRIu64 ")\n", name,
                               heap->allocations);
        add_comment(edit, "Point %s at the next element, in place of allocate.", edit->name);
        return;
    }
    if (is_one_each)
        g_string_append_printf(edit->text, "static %s arena[%" PRIu64 "];\n", type->name,
                               heap->allocations);
    else
        g_string_append_printf(edit->text, "static long arena[%" PRIu64 "];\n",
                               heap->bytes / sizeof(long) + heap->allocations);
    g_string_append(edit->text, "static size_t arena_used;\n");
    add_comment(edit, "Take each block of %s from &arena[arena_used], and add %s to arena_used.",
                edit->name, is_one_each ? "1" : "(its size + 7) / 8");
    if (heap->frees)
        add_comment(edit, "Free none; set arena_used to 0 once all are done with.");
}

char *glh_whatif_edit(const struct glh_prediction *prediction)
{
    const struct glh_changed_object *changed = (const void *)prediction->objects->data;
    const glh_object *object = changed->object;
    const char *file = object->site ? object->site->file : NULL;
    struct edit edit = {g_string_new(NULL),
                        object,
                        &changed->mapping,
                        object->is_named ? object->name : "data",
                        glh_type_language(object->type) == &glh_fortran,
                        file && g_str_has_suffix(file, ".c")};
    enum glh_change_kind kind = prediction->change->kind;
    if (kind == GLH_PAD)
        edit_padding(&edit);
    else if (kind == GLH_TRANSPOSE)
        edit_matrix(&edit);
    else if (kind == GLH_ARENA)
        edit_arena(&edit);
    else
        edit_members(&edit, prediction->change);
    return g_string_free(edit.text, false);
}
