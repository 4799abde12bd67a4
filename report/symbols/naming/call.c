#include "report/symbols/naming/call.h"

#include <string.h>

#include "report/symbols/dwarf/lines.h"
#include "report/symbols/dwarf/type_reader.h"
#include "report/symbols/flow/callee.h"

/* A call, or a jump out of its function. */
struct transfer {
    struct glh_interval range;
    uint64_t target;
    const char *symbol;
    bool is_jump;
};

static GArray *transfers_of(glh_binary *binary, const struct glh_function_code *code)
{
    GHashTable *known = glh_binary_cache(binary, "transfers", (GDestroyNotify)g_array_unref);
    GArray *transfers = g_hash_table_lookup(known, GSIZE_TO_POINTER(code->start));
    if (transfers)
        return transfers;
    transfers = g_array_new(false, false, sizeof(struct transfer));
    g_hash_table_insert(known, GSIZE_TO_POINTER(code->start), transfers);
    g_autoptr(GArray) steps = glh_steps_of(binary, code);
    GLH_EACH (struct glh_step, step, steps) {
        bool is_jump = (step->kind == GLH_STEP_JUMP || step->kind == GLH_STEP_BRANCH) &&
                       (step->constant ? step->constant - code->start >= code->end - code->start
                                       : glh_step_slot(step));
        if (!is_jump && step->kind != GLH_STEP_CALL)
            continue;
        struct transfer transfer = {{step->address, step->address + step->length},
                                    step->constant,
                                    glh_callee_symbol(binary, step),
                                    is_jump};
        g_array_append_val(transfers, transfer);
    }
    return transfers;
}

static bool returns_pointer(Dwarf_Die *function, Dwarf_Die *pointer)
{
    return glh_die_bare_type(function, pointer) && glh_die_is_pointer(pointer);
}

static const struct glh_type *element_of(glh_binary *binary, const struct glh_call_level *level)
{
    static const struct glh_type character = {.name = "char", .bytes = 1};
    Dwarf_Die *function = level->scope ? &level->scope->function->die : NULL, type;
    const char *name = function ? dwarf_diename(function) : NULL;
    if (g_str_has_prefix(level->location->function, "std::basic_string<char,")) {
        struct glh_type draft = character;
        draft.name = g_intern_static_string(character.name);
        return glh_type_intern(binary->symbolizer, &draft);
    }
    if (name && !strcmp(name, "allocate") && returns_pointer(function, &type))
        return glh_type_element(glh_type_of(binary, &type));
    if (!name || !level->location->is_system ||
        !(g_str_has_prefix(name, "make_unique") ||
          glh_name_is(GLH_ELEMENT_ALLOCATOR, level->location->function)))
        return NULL;
    Dwarf_Die origin = *function, declaration = glh_die_declaration(function);
    glh_die_follow(function, DW_AT_abstract_origin, &origin);
    return glh_template_argument(&origin, &type) || glh_template_argument(&declaration, &type)
               ? glh_type_element(glh_type_read(binary, &type))
               : NULL;
}

static bool has_typed_child(Dwarf_Die *die)
{
    GLH_EACH_CHILD (child, die)
        if (dwarf_tag(&child) == DW_TAG_base_type || dwarf_hasattr_integrate(&child, DW_AT_type))
            return true;
    return false;
}

/* With -g1 a unit has functions and lines, but no types. */
static bool has_types(struct glh_scope *scope)
{
    Dwarf_Die unit;
    while (scope->parent)
        scope = scope->parent;
    return dwarf_hasattr_integrate(&scope->die, DW_AT_type) || has_typed_child(&scope->die) ||
           (dwarf_diecu(&scope->die, &unit, NULL, NULL) && has_typed_child(&unit));
}

static enum glh_role role_of(const struct glh_call_level *level)
{
    if (level->location->is_system || glh_name_is(GLH_ALLOCATOR, level->location->function))
        return GLH_ROLE_SYSTEM;
    return level->scope && has_types(level->scope) ? GLH_ROLE_USER : GLH_ROLE_BARE;
}

static void find_target(struct glh_call_site *call)
{
    struct glh_function_code code;
    call->symbol = "";
    if (!glh_binary_function(call->binary, call->address, &code))
        return;
    const struct transfer *transfer =
        glh_intervals_find(transfers_of(call->binary, &code), call->address);
    call->function = code.start;
    call->target = transfer ? transfer->target : 0;
    call->symbol = transfer ? transfer->symbol : "";
}

static struct glh_call_site *new_call(glh_binary *binary, uint64_t address)
{
    const struct glh_location *innermost = glh_binary_code(binary, address);
    size_t count = 0;
    for (const struct glh_location *at = innermost; at; at = at->caller)
        count++;
    struct glh_call_site *call =
        glh_keep_new(binary->symbolizer, sizeof *call + count * sizeof *call->levels);
    call->binary = binary;
    call->address = address;
    find_target(call);
    struct glh_scope *scope = glh_scope_at(binary, address);
    const char *callee = glh_symbol_name(call->symbol);
    for (const struct glh_location *at = innermost; at; at = at->caller) {
        struct glh_call_level *level = &call->levels[call->level_count++];
        *level = (struct glh_call_level){at, scope, callee};
        level->role = role_of(level);
        level->element = element_of(binary, level);
        scope = scope ? scope->function->parent : NULL;
        callee = at->function;
    }
    return call;
}

const struct glh_call_site *glh_call_at(glh_binary *binary, uint64_t address)
{
    GHashTable *calls = glh_binary_cache(binary, "calls", NULL);
    struct glh_call_site *call = g_hash_table_lookup(calls, GSIZE_TO_POINTER(address));
    if (!call) {
        call = new_call(binary, address);
        g_hash_table_insert(calls, GSIZE_TO_POINTER(address), call);
    }
    return call;
}

static bool is_allocator(const char *symbol)
{
    static const char *const names[] = {
        "malloc",   "calloc",         "realloc", "reallocarray", "aligned_alloc",
        "memalign", "posix_memalign", "valloc",  "pvalloc",      "mmap",
        "mmap64",   "mremap",         NULL};
    return g_strv_contains(names, symbol) || g_str_has_prefix(symbol, "_Znw") ||
           g_str_has_prefix(symbol, "_Zna");
}

static bool arrives(glh_binary *binary, const struct transfer *transfer,
                    const struct glh_call_site *inner)
{
    if (!inner)
        return is_allocator(transfer->symbol);
    if (inner->binary == binary && transfer->target && transfer->target == inner->function)
        return true;
    const struct glh_symbol *symbol =
        inner->function ? glh_intervals_find(inner->binary->image.symbols, inner->function) : NULL;
    return symbol && !strcmp(symbol->name, transfer->symbol);
}

/* How many chains of jumps lead on from `from`; `jumps` gets the addresses of one of them. */
static size_t find_tails(glh_binary *binary, const struct transfer *from,
                         const struct glh_call_site *inner, uint64_t *jumps, size_t room)
{
    if (arrives(binary, from, inner)) {
        *jumps = 0;
        return 1;
    }
    struct glh_function_code code;
    size_t chains = 0;
    if (!room || !glh_binary_function(binary, from->target, &code) || code.start != from->target)
        return 0;
    GArray *transfers = transfers_of(binary, &code);
    GLH_EACH (struct transfer, jump, transfers) {
        uint64_t rest[GLH_MAX_TAIL_CALLS + 1] = {0};
        size_t found =
            jump->is_jump && chains < 2 ? find_tails(binary, jump, inner, rest, room - 1) : 0;
        if (found) {
            jumps[0] = jump->range.start;
            memcpy(jumps + 1, rest, room * sizeof *rest);
        }
        chains += found;
    }
    return chains;
}

size_t glh_call_tails(const struct glh_call_site *call, const struct glh_call_site *inner,
                      const struct glh_call_site *jumps[GLH_MAX_TAIL_CALLS])
{
    uint64_t addresses[GLH_MAX_TAIL_CALLS + 1] = {0};
    struct transfer first = {.target = call->target, .symbol = call->symbol};
    size_t count = 0;
    if (call->target && call->binary->debug &&
        find_tails(call->binary, &first, inner, addresses, GLH_MAX_TAIL_CALLS) == 1)
        for (; addresses[count]; count++)
            jumps[count] = glh_call_at(call->binary, addresses[count]);
    return count;
}
