#include "report/symbols/naming/call.h"

#include <string.h>

#include "report/symbols/dwarf/type_reader.h"
#include "report/symbols/naming/allocation.h"
#include "report/symbols/naming/origin.h"

/* The register of a function's first void ** parameter. */
static uint8_t out_parameter(Dwarf_Die *function)
{
    Dwarf_Die origin = *function, pointer, target;
    size_t index = 0;
    glh_die_follow(function, DW_AT_abstract_origin, &origin);
    GLH_EACH_CHILD (child, &origin) {
        if (dwarf_tag(&child) != DW_TAG_formal_parameter)
            continue;
        if (index < GLH_ARGUMENT_REGISTERS && glh_die_bare_type(&child, &pointer) &&
            glh_die_is_pointer(&pointer) && glh_die_bare_type(&pointer, &target) &&
            glh_die_is_void_pointer(&target))
            return glh_argument_registers[index];
        index++;
    }
    return GLH_NO_REGISTER;
}

static bool returns_pointer(Dwarf_Die *function, Dwarf_Die *pointer)
{
    return glh_die_bare_type(function, pointer) && glh_die_is_pointer(pointer);
}

static uint8_t out_register(glh_binary *binary, const struct glh_step *step)
{
    static const char *const first_is_out[] = {"posix_memalign", "asprintf", "vasprintf",
                                               "__asprintf_chk", "getline",  "getdelim",
                                               "__getdelim",     NULL};
    if (g_strv_contains(first_is_out, glh_callee_symbol(binary, step)))
        return glh_argument_registers[0];
    struct glh_scope *callee = step->is_through_slot ? NULL : glh_scope_at(binary, step->target);
    Dwarf_Die result;
    while (callee && callee->parent)
        callee = callee->parent;
    return callee && !returns_pointer(&callee->die, &result) ? out_parameter(&callee->die)
                                                             : GLH_NO_REGISTER;
}

static struct glh_flow follow(const struct glh_call *call, GArray *events)
{
    struct glh_operand first = glh_in_register(GLH_RESULT_REGISTER);
    if (!call->step)
        return (struct glh_flow){.is_lost = true};
    if (call->step->control != GLH_CALLS)
        return (struct glh_flow){.is_returned = true};
    if (call->out_register != GLH_NO_REGISTER) {
        struct glh_event store = {GLH_STORED, call->step, glh_in_register(call->out_register)};
        if (events)
            g_array_append_val(events, store);
        first.is_memory = true;
        if (!glh_origin_in_frame(call->listing, call->step, call->out_register, &first.slot))
            return (struct glh_flow){.is_used = true};
    }
    return glh_follow(call->listing, call->step, first, events);
}

void glh_call_follow(const struct glh_call *call, GArray *events)
{
    follow(call, events);
}

/* Whether the function's own code puts the block in a member or global, and not out through a
 * parameter. */
static bool keeps_block(const struct glh_call *call, struct glh_scope *scope)
{
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(struct glh_event));
    struct glh_inquiry inquiry = {call->listing, scope};
    struct glh_place place;
    follow(call, events);
    GLH_EACH (struct glh_event, event, events)
        if (event->kind == GLH_STORED && event->where.slot.base != GLH_CFA &&
            event->step != call->step &&
            glh_scope_within(glh_scope_at(call->binary, event->step->address), scope->function) &&
            glh_origin_of(&inquiry, event->step, event->where, &place) &&
            glh_place_descend(&place, GLH_TO_POINTER) && *place.text != '*')
            return true;
    return false;
}

/* Whether a variable of an inlined function that it could return, such as `p` in `return p`, holds
 * the block: there is no return instruction to follow it to. */
static bool holds_block_untyped(const struct glh_call *call, struct glh_scope *scope)
{
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(struct glh_event));
    g_autoptr(GArray) live = g_array_new(FALSE, FALSE, sizeof(struct glh_live));
    struct glh_place place = {.binary = call->binary};
    follow(call, events);
    GLH_EACH (struct glh_event, event, events) {
        glh_scope_live(call->binary, event->step->address, scope, live);
        GLH_EACH (struct glh_live, at, live)
            if (event->kind == GLH_HELD && at->scope->function == scope->function &&
                glh_binding_explains(at->binding, event->step->address, event->where, &place) &&
                !strpbrk(place.text, ".->["))
                return true;
    }
    return false;
}

static bool hands_on_untyped(const struct glh_call *call, struct glh_scope *scope)
{
    Dwarf_Die *function = &scope->function->die, result;
    if (!returns_pointer(function, &result))
        return out_parameter(function) != GLH_NO_REGISTER && !keeps_block(call, scope);
    if (!glh_die_is_void_pointer(&result))
        return false;
    if (scope->function->parent)
        return !keeps_block(call, scope) || holds_block_untyped(call, scope);
    /* An arena keeps its chunk and returns a piece of it. */
    if (call->flow.is_returned && call->flow.returned_offset != GLH_INEXACT)
        return true;
    return (call->flow.is_returned || call->flow.is_lost) && !keeps_block(call, scope);
}

static const struct glh_type *element_of(glh_binary *binary, const struct glh_level *level)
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
    if (!name || !g_str_has_prefix(name, "make_unique") || !level->location->is_system)
        return NULL;
    Dwarf_Die origin = *function;
    glh_die_follow(function, DW_AT_abstract_origin, &origin);
    return glh_template_argument(&origin, &type) ? glh_type_element(glh_type_read(binary, &type))
                                                 : NULL;
}

/* With -g1 a function has lines, but neither a type nor variables. */
static bool has_types(struct glh_scope *scope)
{
    while (scope->parent)
        scope = scope->parent;
    GLH_EACH_CHILD (child, &scope->die)
        if (dwarf_hasattr_integrate(&child, DW_AT_type))
            return true;
    return dwarf_hasattr_integrate(&scope->die, DW_AT_type);
}

static enum glh_role role_of(const struct glh_call *call, const struct glh_level *level)
{
    if (level->location->is_system || glh_name_is(GLH_ALLOCATOR, level->location->function))
        return GLH_ROLE_SYSTEM;
    if (!level->scope || (!level->scope->function->parent && !has_types(level->scope)))
        return GLH_ROLE_BARE;
    /* A container's allocator has a type only because its interface says so. */
    return level->element || hands_on_untyped(call, level->scope) ? GLH_ROLE_UNTYPED
                                                                  : GLH_ROLE_USER;
}

/* Following the block to a return is the costly part, and most callers cannot be wrappers. */
static bool may_hand_on(const struct glh_level *real)
{
    Dwarf_Die result;
    if (!real->scope || !has_types(real->scope))
        return true;
    return returns_pointer(&real->scope->function->die, &result) &&
           (real->location->is_system || real->element || glh_die_is_void_pointer(&result));
}

static struct glh_call *new_call(glh_binary *binary, uint64_t address)
{
    const struct glh_location *innermost = glh_binary_code(binary, address);
    size_t count = 0;
    for (const struct glh_location *at = innermost; at; at = at->caller)
        count++;
    struct glh_call *call =
        glh_keep_new(binary->symbolizer, sizeof *call + count * sizeof *call->levels);
    struct glh_scope *scope = glh_scope_at(binary, address);
    for (const struct glh_location *at = innermost; at; at = at->caller) {
        struct glh_level *level = &call->levels[call->level_count++];
        *level = (struct glh_level){at, scope};
        level->element = element_of(binary, level);
        scope = scope ? scope->function->parent : NULL;
    }
    call->binary = binary;
    call->listing = glh_listing_at(binary, address);
    call->step = glh_listing_step(call->listing, address);
    call->out_register = call->step ? out_register(binary, call->step) : GLH_NO_REGISTER;
    return call;
}

const struct glh_call *glh_call_at(glh_binary *binary, uint64_t address)
{
    GHashTable *calls = glh_binary_cache(binary, "calls", NULL);
    struct glh_call *call = g_hash_table_lookup(calls, GSIZE_TO_POINTER(address));
    if (call)
        return call;
    call = new_call(binary, address);
    const struct glh_level *real = &call->levels[call->level_count - 1];
    if (may_hand_on(real))
        call->flow = follow(call, NULL);
    for (size_t i = 0; i < call->level_count; i++)
        call->levels[i].role = role_of(call, &call->levels[i]);
    call->hands_on = call->flow.is_returned || real->role == GLH_ROLE_UNTYPED;
    g_hash_table_insert(calls, GSIZE_TO_POINTER(address), call);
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

static bool arrives(glh_binary *binary, const struct glh_step *step, const struct glh_call *inner)
{
    if (!inner)
        return is_allocator(glh_callee_symbol(binary, step));
    if (!inner->listing)
        return false;
    if (inner->binary == binary && step->target == inner->listing->code.start)
        return true;
    const struct glh_symbol *symbol =
        glh_intervals_find(inner->binary->image.symbols, inner->listing->code.start);
    return symbol && !strcmp(symbol->name, glh_callee_symbol(binary, step));
}

/* How many chains of jumps lead on from `step`; `jumps` gets one of them. */
static size_t find_tails(glh_binary *binary, const struct glh_step *step,
                         const struct glh_call *inner, const struct glh_step **jumps, size_t room)
{
    if (arrives(binary, step, inner)) {
        *jumps = NULL;
        return 1;
    }
    const struct glh_listing *callee =
        room && !step->is_through_slot ? glh_listing_at(binary, step->target) : NULL;
    size_t chains = 0;
    if (!callee || callee->code.start != step->target)
        return 0;
    GLH_EACH (struct glh_step, jump, callee->steps) {
        const struct glh_step *rest[GLH_MAX_TAIL_CALLS + 1] = {0};
        size_t found = glh_listing_leaves(callee, jump) && chains < 2
                           ? find_tails(binary, jump, inner, rest, room - 1)
                           : 0;
        if (found) {
            jumps[0] = jump;
            memcpy(jumps + 1, rest, room * sizeof *rest);
        }
        chains += found;
    }
    return chains;
}

size_t glh_call_tails(const struct glh_call *call, const struct glh_call *inner,
                      const struct glh_call *jumps[GLH_MAX_TAIL_CALLS])
{
    const struct glh_step *steps[GLH_MAX_TAIL_CALLS + 1] = {0};
    size_t count = 0;
    if (call->step && call->binary->debug &&
        find_tails(call->binary, call->step, inner, steps, GLH_MAX_TAIL_CALLS) == 1)
        for (; steps[count]; count++)
            jumps[count] = glh_call_at(call->binary, steps[count]->address);
    return count;
}

const struct glh_location *glh_binary_site(glh_binary *binary, uint64_t address)
{
    const struct glh_call *call = glh_call_at(binary, address);
    for (const struct glh_level *at = call->levels; at < call->levels + call->level_count; at++)
        if (at->role == GLH_ROLE_USER || at->role == GLH_ROLE_BARE)
            return at->location;
    return NULL;
}
