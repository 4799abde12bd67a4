#include "report/symbols/dwarf/variables.h"

#include <inttypes.h>

#include "report/symbols/dwarf/lines.h"
#include "report/symbols/dwarf/scopes.h"
#include "report/symbols/dwarf/type_reader.h"

static const struct glh_variable *keep_variable(glh_binary *binary, struct glh_variable_span span,
                                                struct glh_variable draft)
{
    const struct glh_location *declared = &draft.declared;
    draft.declared.module = binary->path;
    draft.key = glh_intern("%" PRIu64 " %s %s %s:%u %s", MIN(span.space, GLH_SPACE_THREAD + 1),
                           binary->name, draft.name, declared->file ?: "", declared->line,
                           declared->function ?: "");
    span.variable = glh_keep(binary->symbolizer, &draft, sizeof draft);
    glh_binary_add_span(binary, &span);
    return span.variable;
}

static struct glh_variable describe(glh_binary *binary, Dwarf_Die *die, int64_t start)
{
    const struct glh_type *type = glh_type_of(binary, die);
    const char *file = glh_debug_file(binary->debug, die, DW_AT_decl_file);
    return (struct glh_variable){
        .name = glh_debug_name(binary->debug, die),
        .is_named = true,
        .start = start,
        .bytes = type ? type->bytes : 0,
        .type = type,
        .declared = {.file = file,
                     .line = glh_die_number(die, DW_AT_decl_line, 0),
                     .column = glh_die_number(die, DW_AT_decl_column, 0),
                     .is_system = glh_name_is(GLH_SYSTEM_SOURCE, file)},
    };
}

static const char *scope_of_static(struct glh_debug *debug, Dwarf_Die *variable)
{
    Dwarf_Die parent;
    if (!glh_debug_parent(debug, variable, &parent))
        return NULL;
    if (dwarf_tag(&parent) == DW_TAG_common_block)
        return glh_intern("/%s/", dwarf_diename(&parent) ?: "");
    return dwarf_tag(&parent) == DW_TAG_subprogram ? glh_debug_name(debug, &parent) : NULL;
}

/* One symbol can hold many variables: a COMMON block's do. */
static const struct glh_variable *in_symbol(glh_binary *binary, uint64_t space,
                                            const struct glh_symbol *symbol, uint64_t address)
{
    struct glh_variable_span span = {space, symbol->range.start, symbol->range.end};
    Dwarf_Die die;
    uint64_t start = 0;
    if (glh_binary_debug(binary) &&
        glh_debug_static(binary->debug, space == GLH_SPACE_THREAD, symbol, address, &die, &start)) {
        struct glh_variable variable = describe(binary, &die, start);
        if (!variable.bytes || variable.type->is_open_ended)
            variable.bytes = symbol->range.end - start;
        variable.declared.function = scope_of_static(binary->debug, &die);
        /* The symbol may be only one piece of the variable. */
        span.start = MAX(span.start, (int64_t)start);
        span.end = MIN(span.end, (int64_t)(start + variable.bytes));
        if (variable.name && address - start < variable.bytes)
            return keep_variable(binary, span, variable);
        span = (struct glh_variable_span){space, address, address + 1};
    }
    return keep_variable(binary, span,
                         (struct glh_variable){.name = glh_symbol_name(symbol->name),
                                               .is_named = true,
                                               .start = symbol->range.start,
                                               .bytes = symbol->range.end - symbol->range.start});
}

static const struct glh_variable *between_symbols(glh_binary *binary, uint64_t space,
                                                  GArray *symbols, uint64_t address)
{
    struct glh_interval whole = {0, INT64_MAX};
    const char *section = space == GLH_SPACE_THREAD
                              ? "thread-local data"
                              : glh_image_section(&binary->image, address, &whole);
    if (!section && symbols->len)
        whole = (struct glh_interval){address, address + 1};
    struct glh_interval gap = whole;
    size_t before = glh_intervals_before(symbols, address);
    if (before)
        gap.start = MAX(gap.start, g_array_index(symbols, struct glh_symbol, before - 1).range.end);
    if (before < symbols->len)
        gap.end = MIN(gap.end, g_array_index(symbols, struct glh_symbol, before).range.start);
    bool is_sized = section && space == GLH_SPACE_GLOBAL;
    return keep_variable(
        binary, (struct glh_variable_span){space, gap.start, gap.end},
        (struct glh_variable){.name = glh_intern("%s of %s", section ?: "data", binary->name),
                              .start = is_sized ? whole.start : 0,
                              .bytes = is_sized && !before ? gap.end - gap.start : 0});
}

static const struct glh_variable *find_static(glh_binary *binary, uint64_t space, uint64_t address)
{
    const struct glh_variable_span *span = glh_binary_span(binary, space, address);
    if (span)
        return span->variable;
    const struct glh_image *image = glh_binary_image(binary);
    GArray *symbols = space == GLH_SPACE_THREAD ? image->thread_symbols : image->symbols;
    const struct glh_symbol *symbol = glh_intervals_find(symbols, address);
    return symbol ? in_symbol(binary, space, symbol, address)
                  : between_symbols(binary, space, symbols, address);
}

const struct glh_variable *glh_binary_global(glh_binary *binary, uint64_t address)
{
    return find_static(binary, GLH_SPACE_GLOBAL, address);
}

const struct glh_variable *glh_binary_thread_local(glh_binary *binary, uint64_t offset)
{
    return find_static(binary, GLH_SPACE_THREAD, offset);
}

/* Narrows `gap` to end at the variables on either side of the offset, if none holds it. */
static const struct glh_variable *in_scope(glh_binary *binary, struct glh_scope *scope,
                                           int64_t offset, struct glh_variable_span *gap)
{
    uint64_t code = gap->space;
    GLH_EACH (struct glh_binding, binding, glh_scope_bindings(scope)) {
        if (binding->storage != GLH_IN_MEMORY || !glh_interval_holds(binding->range, code))
            continue;
        struct glh_slot slot = glh_slot_in_frame(binary, code, binding->slot);
        struct glh_variable_span span = {code, slot.offset, slot.offset + binding->bytes};
        if (slot.base != GLH_CFA || !dwarf_diename(&binding->variable) ||
            glh_is_declared_later(binary, code, &(struct glh_live){binding, scope}))
            continue;
        if (offset < span.start) {
            gap->end = MIN(gap->end, span.start);
        } else if (offset >= span.end) {
            gap->start = MAX(gap->start, span.end);
        } else {
            struct glh_variable variable =
                describe(binary, &binding->variable, slot.offset - binding->piece_offset);
            variable.declared.function = glh_debug_name(binary->debug, &scope->function->die);
            return keep_variable(binary, span, variable);
        }
    }
    return NULL;
}

const struct glh_variable *glh_binary_local(glh_binary *binary, uint64_t code, int64_t offset)
{
    code = MAX(code, GLH_SPACE_THREAD + 1);
    const struct glh_variable_span *span = glh_binary_span(binary, code, offset);
    if (span)
        return span->variable;
    struct glh_variable_span gap = {code, INT64_MIN, INT64_MAX};
    for (struct glh_scope *scope = glh_scope_at(binary, code); scope; scope = scope->parent) {
        const struct glh_variable *variable = in_scope(binary, scope, offset, &gap);
        if (variable)
            return variable;
    }
    const struct glh_location *frame = glh_binary_code(binary, code);
    while (frame->caller)
        frame = frame->caller;
    return keep_variable(binary, gap,
                         (struct glh_variable){.name = glh_intern("stack of %s", frame->function),
                                               .declared = {.function = frame->function,
                                                            .is_system = frame->is_system}});
}

int64_t glh_variable_offset(const struct glh_variable *variable, int64_t offset)
{
    const struct glh_type *element = glh_type_element(variable->type);
    if (!element || offset < variable->start)
        return -1;
    uint64_t inside = offset - variable->start;
    return element != variable->type && element->bytes ? inside % element->bytes : inside;
}
