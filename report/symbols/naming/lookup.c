#include "report/symbols/naming/lookup.h"

#include <string.h>

typedef bool visitor(Dwarf_Die *variable, void *data);

static bool visit_children(Dwarf_Die *scope, visitor *visit, void *data)
{
    GLH_EACH_CHILD (child, scope) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) && visit(&child, data))
            return true;
    }
    return false;
}

/* Innermost first. An inlined copy may lack the variables that its original lists. */
static bool visit_variables(struct glh_scope *scope, visitor *visit, void *data)
{
    for (struct glh_scope *end = scope->function->parent; scope != end; scope = scope->parent) {
        Dwarf_Die origin;
        if (visit_children(&scope->die, visit, data) ||
            (glh_die_follow(&scope->die, DW_AT_abstract_origin, &origin) &&
             visit_children(&origin, visit, data)))
            return true;
    }
    return false;
}

struct by_name {
    const char *name;
    Dwarf_Die found;
};

static bool is_named(Dwarf_Die *variable, void *data)
{
    struct by_name *search = data;
    search->found = *variable;
    return !g_strcmp0(dwarf_diename(variable), search->name);
}

bool glh_lookup_this(struct glh_scope *function, Dwarf_Die *self)
{
    struct by_name search = {glh_language(glh_die_language(&function->die))->self ?: "this"};
    bool found = visit_variables(function->function, is_named, &search);
    *self = search.found;
    return found;
}

bool glh_lookup_changed_this(struct glh_scope *function, Dwarf_Die *self)
{
    Dwarf_Die type;
    return glh_lookup_this(function, self) &&
           !(glh_die_bare_type(self, &type) && glh_die_follow(&type, DW_AT_type, &type) &&
             dwarf_tag(&type) == DW_TAG_const_type);
}

static bool find_member(glh_binary *binary, struct glh_scope *scope, const char *name,
                        struct glh_path *path)
{
    struct by_name closure = {"__closure"};
    Dwarf_Die self;
    if (visit_variables(scope->function, is_named, &closure))
        self = closure.found;
    else if (!glh_lookup_this(scope, &self))
        return false;
    return glh_path_at_variable(binary, &self, 0, path) && glh_path_load(path) &&
           glh_path_select(path, name);
}

/* In the namespaces, module or procedure around the function, and then in its unit. */
static bool find_outside(glh_binary *binary, struct glh_scope *scope, struct by_name *search)
{
    Dwarf_Die outer = scope->function->die, unit;
    for (int depth = 0; depth < GLH_MAX_NESTING && glh_debug_parent(binary->debug, &outer, &outer);
         depth++)
        if (visit_children(&outer, is_named, search))
            return true;
    return dwarf_diecu(&scope->die, &unit, NULL, NULL) && visit_children(&unit, is_named, search);
}

/* A global that another unit defines, if there is only one of the name. */
static bool find_symbol(glh_binary *binary, const char *name, struct glh_path *path)
{
    const struct glh_symbol *found = NULL;
    GLH_EACH (struct glh_symbol, symbol, binary->image.symbols) {
        if (!strstr(symbol->name, name) || strcmp(glh_symbol_name(symbol->name), name) != 0)
            continue;
        if (found)
            return false;
        found = symbol;
    }
    return found && glh_path_at_global(binary, found->range.start, path) && path->type.addr;
}

bool glh_lookup_name(glh_binary *binary, const struct glh_call_level *level, const char *name,
                     struct glh_path *path)
{
    struct by_name search = {name};
    if (visit_variables(level->scope, is_named, &search))
        return glh_path_at_variable(binary, &search.found, 0, path);
    if (find_member(binary, level->scope, name, path))
        return true;
    if (find_outside(binary, level->scope, &search))
        return glh_path_at_variable(binary, &search.found, 0, path);
    return find_symbol(binary, name, path);
}

/* Not in the functions that are inlined into it. */
static bool find_in_blocks(Dwarf_Die *block, const char *name, uint32_t line, Dwarf_Die *found,
                           int depth)
{
    GLH_EACH_CHILD (child, block) {
        *found = child;
        if (dwarf_tag(&child) == DW_TAG_lexical_block
                ? depth < GLH_MAX_NESTING && find_in_blocks(&child, name, line, found, depth + 1)
                : dwarf_tag(&child) == DW_TAG_variable && !g_strcmp0(dwarf_diename(&child), name) &&
                      glh_die_number(&child, DW_AT_decl_line, 0) == line)
            return true;
    }
    return false;
}

bool glh_lookup_binding(glh_binary *binary, const struct glh_call_level *level, const char *name,
                        uint32_t line, struct glh_path *path)
{
    Dwarf_Die *function = &level->scope->function->die, origin, found;
    return (find_in_blocks(function, name, line, &found, 0) ||
            (glh_die_follow(function, DW_AT_abstract_origin, &origin) &&
             find_in_blocks(&origin, name, line, &found, 0))) &&
           glh_path_at_variable(binary, &found, 0, path);
}

struct by_line {
    glh_binary *binary;
    const struct glh_location *site;
    glh_path_filter *accepts;
    void *data;
    struct glh_path *best;
    uint64_t column;
    bool is_found, is_ambiguous;
};

static bool weigh_declaration(Dwarf_Die *variable, void *data)
{
    struct by_line *search = data;
    const struct glh_location *site = search->site;
    struct glh_path path;
    uint64_t column = glh_die_number(variable, DW_AT_decl_column, 0);
    if (dwarf_tag(variable) != DW_TAG_variable ||
        glh_die_number(variable, DW_AT_decl_line, 0) != site->line || column < search->column ||
        (site->column && column > site->column) ||
        !glh_path_at_variable(search->binary, variable, 0, &path) || !path.root ||
        !search->accepts(&path, search->data))
        return false;
    search->is_ambiguous |= search->is_found && path.name != search->best->name &&
                            (!column || !site->column || path.language->has_line_statements);
    search->is_found = true;
    search->column = column;
    *search->best = path;
    return false;
}

bool glh_lookup_declared(glh_binary *binary, const struct glh_call_level *level,
                         glh_path_filter *accepts, void *data, struct glh_path *path)
{
    struct by_line search = {binary, level->location, accepts, data, path};
    if (level->location->line)
        visit_variables(level->scope, weigh_declaration, &search);
    return search.is_found && !search.is_ambiguous;
}

int glh_parameter_position(struct glh_scope *function, const struct glh_path *path)
{
    if (path->root != GLH_ROOT_PARAMETER)
        return path->root == GLH_ROOT_THIS &&
                       dwarf_tag((Dwarf_Die *)&path->variable) == DW_TAG_formal_parameter
                   ? GLH_THIS_POSITION
                   : GLH_NO_POSITION;
    Dwarf_Die origin = function->function->die;
    int position = 0;
    glh_die_follow(&origin, DW_AT_abstract_origin, &origin);
    GLH_EACH_CHILD (child, &origin) {
        if (dwarf_tag(&child) != DW_TAG_formal_parameter ||
            dwarf_hasattr_integrate(&child, DW_AT_artificial) ||
            (path->language->self && !g_strcmp0(dwarf_diename(&child), path->language->self)))
            continue;
        if (!g_strcmp0(dwarf_diename(&child), path->name))
            return position;
        position++;
    }
    return GLH_NO_POSITION;
}
