/* The names and source files of DWARF entries. */
#include "report/symbols/dwarf/debug.h"

const char *glh_debug_name(struct glh_debug *debug, Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    if (!name || !glh_debug_language(debug, die)->has_qualified_names)
        return g_intern_string(name);
    g_autoptr(GString) whole = g_string_new(name);
    Dwarf_Die scope = *die;
    bool is_code =
        dwarf_tag(die) == DW_TAG_subprogram || dwarf_tag(die) == DW_TAG_inlined_subroutine;
    for (int depth = 0; depth < GLH_MAX_NESTING && glh_debug_parent(debug, &scope, &scope);
         depth++) {
        const char *part = dwarf_diename(&scope);
        if (dwarf_tag(&scope) == DW_TAG_subprogram && (!is_code || !depth))
            break;
        if (!part && is_code && glh_die_is_record(&scope))
            part = "{lambda}";
        if (part && !glh_name_is(GLH_HIDDEN_SCOPE, part) &&
            !dwarf_hasattr(&scope, DW_AT_export_symbols))
            g_string_prepend(g_string_prepend(whole, "::"), part);
    }
    return g_intern_string(whole->str);
}

const char *glh_debug_path(struct glh_debug *debug, Dwarf_Die *unit, const char *name)
{
    const char *path = name ? g_hash_table_lookup(debug->paths, name) : NULL;
    if (path || !name)
        return path;
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));
    bool is_rooted = g_path_is_absolute(name) || (folder && g_path_is_absolute(folder));
    g_autofree char *whole =
        is_rooted ? g_canonicalize_filename(name, *name == '/' ? "/" : folder) : NULL;
    path = g_intern_string(whole ? whole : name);
    g_hash_table_insert(debug->paths, (char *)name, (char *)path);
    return path;
}

/* Not dwarf_decl_file, which takes DWARF 5's file 0 for none. */
const char *glh_debug_file(struct glh_debug *debug, Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word index = 0;
    Dwarf_Half version = 0;
    Dwarf_Die unit;
    Dwarf_Files *files = NULL;
    if (dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &index) ||
        !dwarf_cu_die(found.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (!index && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL))
        return NULL;
    return glh_debug_path(debug, &unit, dwarf_filesrc(files, index, NULL, NULL));
}
