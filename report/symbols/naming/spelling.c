#include "report/symbols/naming/spelling.h"

/* A node that is reached from another of its kind belongs to the same list or tree. */
static size_t end_without_links(const struct glh_path *path, size_t first)
{
    size_t end = path->count;
    const struct glh_path_step *last_member = NULL;
    for (size_t i = end; i-- > first;) {
        const struct glh_path_step *step = &path->steps[i];
        last_member = last_member ?: step->kind == GLH_MEMBER ? step : NULL;
        if (last_member && !last_member->is_link)
            break;
        if (last_member && step->kind == GLH_POINTEE && (i || path->root == GLH_ROOT_GLOBAL)) {
            end = i;
            last_member = NULL;
        }
    }
    return end;
}

static const char *spell(const struct glh_path *path, const char *start, size_t first)
{
    const struct glh_language *language = path->language;
    g_autoptr(GString) text = g_string_new(start);
    size_t end = end_without_links(path, first);
    for (size_t i = first; i < end; i++) {
        const struct glh_path_step *step = &path->steps[i];
        bool is_by_pointer = i > first && step[-1].kind == GLH_POINTEE;
        if (step->is_list_end)
            g_string_append(text, i + 1 == end ? " nodes" : language->any_element);
        else if (step->kind == GLH_MEMBER && (!step->is_internal || is_by_pointer))
            g_string_append_printf(text, "%s%s",
                                   is_by_pointer ? language->member_by_pointer : language->member,
                                   step->name);
        else if (step->kind == GLH_MEMBER)
            continue;
        else if (step->kind == GLH_POINTEE && i + 1 == end)
            g_string_prepend_c(text, '*');
        else if (step->kind >= GLH_ELEMENT ||
                 (step->kind == GLH_POINTEE && step[1].kind != GLH_MEMBER))
            g_string_append(text, language->any_element);
    }
    return g_intern_string(text->str);
}

static const char *qualified(const struct glh_path_step *member)
{
    return member->record ? glh_intern("%s::%s", member->record, member->name) : member->name;
}

const char *glh_path_member_name(const struct glh_path *path, size_t step)
{
    return spell(path, qualified(&path->steps[step]), step + 1);
}

const char *glh_path_name(const struct glh_path *path)
{
    if (path->root != GLH_ROOT_UNKNOWN && path->root != GLH_ROOT_THIS)
        return spell(path, path->name, 0);
    for (size_t i = 0; i < path->count; i++)
        if (path->steps[i].kind == GLH_MEMBER)
            return glh_path_member_name(path, i);
    return NULL;
}

static const char *key_from(const struct glh_path *path, const char *start, size_t first)
{
    g_autoptr(GString) key = g_string_new(start);
    size_t end = end_without_links(path, first);
    for (const struct glh_path_step *step = path->steps + first; step < path->steps + end; step++)
        if (step->kind == GLH_MEMBER)
            g_string_append_printf(key, ".%s", step->is_list_end ? "(nodes)" : step->name);
        else if (step->kind != GLH_REFERENT)
            g_string_append(key, "[]");
    return g_intern_string(key->str);
}

const char *glh_path_member_key(const struct glh_path *path, size_t step)
{
    return key_from(path, qualified(&path->steps[step]), step + 1);
}

const char *glh_path_key(const struct glh_path *path)
{
    Dwarf_Die variable = path->variable;
    if (!variable.addr || dwarf_hasattr_integrate(&variable, DW_AT_external))
        return key_from(path, path->name, 0);
    g_autofree char *declaration = g_strdup_printf(
        "%s:%u:%u %s", glh_debug_file(path->binary->debug, &variable, DW_AT_decl_file) ?: "",
        (unsigned)glh_die_number(&variable, DW_AT_decl_line, 0),
        (unsigned)glh_die_number(&variable, DW_AT_decl_column, 0), path->name);
    return key_from(path, declaration, 0);
}
