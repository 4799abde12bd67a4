#include "report/symbols/dwarf/lines.h"

#include <inttypes.h>

#include "report/symbols/dwarf/scopes.h"

static const char *function_symbol(glh_binary *binary, uint64_t address)
{
    const struct glh_image *image = glh_binary_image(binary);
    const struct glh_symbol *symbol = glh_intervals_find(image->symbols, address);
    struct glh_interval function;
    if (symbol && *symbol->name == '.' && glh_name_is(GLH_OUTLINED, symbol->name)) {
        g_autofree char *name =
            glh_region_name(glh_intern("%s+0x%" PRIx64, binary->name, symbol->range.start));
        return g_intern_string(name);
    }
    if (symbol)
        return glh_symbol_name(symbol->name);
    return glh_intern("%s+0x%" PRIx64, binary->name,
                      glh_image_function(image, address, &function) ? function.start : address);
}

/* gcc gives no linkage name to a function that is local to its file. */
static const char *mangled_names(glh_binary *binary, struct glh_scope *function, uint64_t address)
{
    Dwarf_Attribute attribute;
    const char *linkage =
        function
            ? dwarf_formstring(dwarf_attr_integrate(&function->die, DW_AT_linkage_name, &attribute))
            : NULL;
    if (linkage || (function && function->parent))
        return g_intern_string(linkage);
    GArray *symbols = binary->image.symbols;
    const struct glh_symbol *best = glh_intervals_find(symbols, address);
    if (!best)
        return NULL;
    g_autoptr(GString) names = g_string_new(best->name);
    /* Elsewhere, symbols at one address may be unrelated functions that the linker folded. */
    for (const struct glh_symbol *alias = best; glh_is_runtime(binary) &&
                                                (const char *)alias > symbols->data &&
                                                (--alias)->range.start == best->range.start;)
        g_string_append_printf(names, " %s", alias->name);
    return g_intern_string(names->str);
}

static void read_line(glh_binary *binary, struct glh_location *location)
{
    struct glh_debug *debug = glh_binary_debug(binary);
    Dwarf_Die unit;
    if (!debug || !glh_debug_unit(debug, location->address, &unit))
        return;
    Dwarf_Line *row = dwarf_getsrc_die(&unit, location->address);
    int line = 0, column = 0;
    if (dwarf_lineno(row, &line) || dwarf_linecol(row, &column))
        return;
    location->file = glh_debug_path(debug, &unit, dwarf_linesrc(row, NULL, NULL));
    location->line = line;
    location->column = column;
}

static void name_function(glh_binary *binary, struct glh_scope *function,
                          struct glh_location *location)
{
    const char *home = NULL;
    if (function) {
        location->function = glh_debug_name(binary->debug, &function->die);
        home = glh_debug_file(binary->debug, &function->die, DW_AT_decl_file);
    }
    if (!location->function)
        location->function = function_symbol(binary, location->address);
    location->symbols = mangled_names(binary, function, location->address);
    if (!location->file)
        location->file = home;
    location->is_system =
        glh_is_runtime(binary) || glh_name_is(GLH_SYSTEM_SOURCE, home ? home : location->file) ||
        (!home &&
         glh_is_library_name(glh_symbol_language(location->symbols ?: ""), location->function));
}

static struct glh_location *new_location(glh_binary *binary, uint64_t address)
{
    struct glh_location draft = {.module = binary->path, .address = address};
    return glh_keep(binary->symbolizer, &draft, sizeof draft);
}

static const struct glh_location *locate(glh_binary *binary, uint64_t address)
{
    struct glh_location *innermost = new_location(binary, address), *location = innermost;
    struct glh_scope *scope = glh_scope_at(binary, address);
    struct glh_scope *function = scope ? scope->function : NULL;
    read_line(binary, location);
    name_function(binary, function, location);
    while (function && function->parent) {
        struct glh_location *caller = new_location(binary, address);
        caller->file = glh_debug_file(binary->debug, &function->die, DW_AT_call_file);
        caller->line = glh_die_number(&function->die, DW_AT_call_line, 0);
        caller->column = glh_die_number(&function->die, DW_AT_call_column, 0);
        function = function->parent->function;
        name_function(binary, function, caller);
        location->caller = caller;
        location = caller;
    }
    return innermost;
}

const struct glh_location *glh_binary_code(glh_binary *binary, uint64_t address)
{
    const struct glh_location *location =
        g_hash_table_lookup(binary->locations, GSIZE_TO_POINTER(address));
    if (!location) {
        location = locate(binary, address);
        g_hash_table_insert(binary->locations, GSIZE_TO_POINTER(address), (void *)location);
    }
    return location;
}

const struct glh_location *glh_location_of_user(const struct glh_location *location)
{
    for (const struct glh_location *at = location; at; at = at->caller)
        if (!at->is_system)
            return at;
    return location;
}

uint32_t glh_scope_line(glh_binary *binary, uint64_t address, const struct glh_scope *function)
{
    const struct glh_location *location = glh_binary_code(binary, address);
    struct glh_scope *scope = glh_scope_at(binary, address);
    for (; scope && location; scope = scope->function->parent, location = location->caller)
        if (scope->function == function)
            return location->line ?: UINT32_MAX;
    return 0;
}

bool glh_is_declared_later(glh_binary *binary, uint64_t address, const struct glh_live *live)
{
    struct glh_binding *binding = live->binding;
    if (binding->storage != GLH_IN_MEMORY || binding->range.start ||
        dwarf_tag(&binding->variable) != DW_TAG_variable)
        return false;
    uint32_t line = glh_scope_line(binary, address, live->scope->function);
    return line && glh_die_number(&binding->variable, DW_AT_decl_line, 0) > line;
}
