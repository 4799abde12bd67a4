/* The names and source files of DWARF entries. */
#include "report/symbols/dwarf/scopes.h"

static bool is_function(Dwarf_Die *die)
{
    return dwarf_tag(die) == DW_TAG_subprogram || dwarf_tag(die) == DW_TAG_inlined_subroutine;
}

static const char *qualified_name(struct glh_debug *debug, Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    if (!name || !glh_debug_language(debug, die)->has_qualified_names)
        return g_intern_string(name);
    g_autoptr(GString) whole = g_string_new(name);
    Dwarf_Die scope = *die;
    bool is_code = is_function(die);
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

static const char *without_arguments(const char *name)
{
    g_autoptr(GString) bare = g_string_new("");
    for (int depth = 0; *name; depth -= *name++ == '>' && depth)
        if (!(depth += *name == '<'))
            g_string_append_c(bare, *name);
    return g_intern_string(bare->str);
}

/* The innermost function at an address that is from a file, unless that is a region; else NULL. */
static const char *function_from(struct glh_debug *debug, uint64_t address, const char *file)
{
    struct glh_scope *scope = glh_scope_at(debug->parts.binary, address);
    while (scope && glh_debug_file(debug, &scope->function->die, DW_AT_decl_file) != file)
        scope = scope->function->parent;
    return scope && !glh_name_is(GLH_OUTLINED, dwarf_diename(&scope->function->die))
               ? qualified_name(debug, &scope->function->die)
               : NULL;
}

/* clang's name for a region says nothing of its parent. That is the function whose code has the
 * pragma's line, which is the last at or before the region's own. */
static const char *parent_by_lines(struct glh_debug *debug, Dwarf_Die *region)
{
    Dwarf_Die unit;
    Dwarf_Lines *rows = NULL;
    size_t count = 0;
    Dwarf_Addr own = 0, base = 0, end = 0, address = 0;
    if (dwarf_ranges(region, 0, &base, &own, &end) <= 0 || !glh_debug_unit(debug, own, &unit) ||
        dwarf_getsrclines(&unit, &rows, &count))
        return NULL;
    const char *file = glh_debug_file(debug, region, DW_AT_decl_file);
    int last = (int)glh_die_number(region, DW_AT_decl_line, 0), best = 1, line = 0;
    const char *parent = NULL;
    for (size_t i = 0; i + 1 < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        if (dwarf_lineno(row, &line) || line > last || line < best ||
            dwarf_lineaddr(row, &address) || dwarf_lineaddr(dwarf_onesrcline(rows, i + 1), &end) ||
            end == address || glh_debug_path(debug, &unit, dwarf_linesrc(row, NULL, NULL)) != file)
            continue;
        const char *name = function_from(debug, address, file);
        if (!name)
            continue;
        /* Lines cannot tell a template's instances apart. */
        bool is_ambiguous = parent && line == best && name != parent;
        parent = is_ambiguous ? without_arguments(name) : name;
        best = line;
    }
    return parent;
}

static const char *region_name(struct glh_debug *debug, Dwarf_Die *region)
{
    const char *name = g_hash_table_lookup(debug->paths, region->addr),
               *own = dwarf_diename(region);
    if (name)
        return name;
    Dwarf_Die parent = *region;
    bool is_nested = false;
    for (int depth = 0;
         depth < GLH_MAX_NESTING && !is_nested && glh_debug_parent(debug, &parent, &parent);
         depth++)
        is_nested = is_function(&parent) && !glh_name_is(GLH_OUTLINED, dwarf_diename(&parent));
    if (is_nested || *own == '.')
        name = is_nested ? qualified_name(debug, &parent) : parent_by_lines(debug, region);
    g_autofree char *text = glh_region_name(name ?: *own == '.' ? "OpenMP" : glh_symbol_name(own));
    name = g_intern_string(text);
    g_hash_table_insert(debug->paths, region->addr, (char *)name);
    return name;
}

const char *glh_debug_name(struct glh_debug *debug, Dwarf_Die *die)
{
    if (!is_function(die))
        return qualified_name(debug, die);
    if (glh_name_is(GLH_OUTLINED, dwarf_diename(die)))
        return region_name(debug, die);
    Dwarf_Attribute attribute;
    const char *symbol =
        glh_debug_language(debug, die)->names_functions_by_symbol
            ? dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute))
            : NULL;
    return symbol ? glh_symbol_name(symbol) : qualified_name(debug, die);
}

bool glh_debug_is_library(struct glh_debug *debug, Dwarf_Die *die)
{
    return glh_is_library_name(glh_debug_language(debug, die), glh_debug_name(debug, die)) ||
           glh_name_is(GLH_SYSTEM_SOURCE, glh_debug_file(debug, die, DW_AT_decl_file));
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
