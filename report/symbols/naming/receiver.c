#include "report/symbols/naming/receiver.h"

#include <string.h>

#include "report/symbols/binary/compatible.h"
#include "report/symbols/dwarf/type_reader.h"
#include "report/symbols/naming/origin.h"

/* How surely something is the receiver. Among equals the nearest wins. */
enum rank {
    NOT_FOUND,
    DECLARED_LATER,
    HOLDS_IT_LATER,
    ON_THE_LINE,
    DECLARED_THERE,
    RESIZED_MEMBER
};

struct hunt {
    const struct glh_call *call;
    const struct glh_level *level;
    struct glh_inquiry inquiry;
    bool may_resize;
    enum rank rank;
    const struct glh_step *taker; /* a method that is given the block, as in reset(new T) */
    uint64_t column;              /* of the best declaration */
    struct glh_receiver found;
    struct glh_receiver widest; /* the most derived type that anything gives the block */
    bool is_constructed; /* so `widest` is no mere cast, which may hold for only some blocks */
    bool types_conflict, is_borrowed;
};

static struct glh_place new_place(const struct hunt *hunt)
{
    return (struct glh_place){.binary = hunt->call->binary, .home_class = hunt->inquiry.home_class};
}

static void offer_type(struct hunt *hunt, const struct glh_type *type, int64_t offset, bool is_this)
{
    struct glh_receiver *widest = &hunt->widest;
    if (!type || glh_type_is_byte(type) || offset == GLH_INEXACT ||
        (widest->type && offset != widest->offset))
        return;
    hunt->is_constructed |= is_this;
    if (!widest->type || glh_type_extends(type, widest->type))
        *widest = (struct glh_receiver){NULL, type, offset};
    else if (!glh_type_has_at(widest->type, 0, type))
        hunt->types_conflict = true;
}

static void offer(struct hunt *hunt, enum rank rank, const struct glh_place *target, int64_t offset)
{
    if (rank <= hunt->rank || !*target->text || !strcmp(target->text, "this"))
        return;
    hunt->rank = rank;
    hunt->is_borrowed = target->is_borrowed;
    hunt->found = (struct glh_receiver){
        g_intern_string(target->text), target->is_doubtful ? NULL : glh_place_type(target), offset};
}

static void consider_variable(struct hunt *hunt, const struct glh_event *event,
                              const struct glh_live *live)
{
    const struct glh_location *site = hunt->level->location;
    struct glh_scope *home = hunt->level->scope->function;
    struct glh_place target = new_place(hunt);
    if (!glh_binding_explains(live->binding, event->step->address, event->where, &target) ||
        glh_is_declared_later(hunt->call->binary, event->step->address, live))
        return;
    /* An inlined constructor's object may exist only as pieces of its caller's variable. */
    if (!glh_scope_within(live->scope, home)) {
        if (target.home_class && g_str_has_prefix(target.text, target.home_class))
            offer(hunt, HOLDS_IT_LATER, &target, event->offset);
        return;
    }
    int64_t offset = event->offset == GLH_INEXACT ? GLH_INEXACT : event->offset - target.offset;
    if (!offset && !target.is_doubtful)
        offer_type(hunt, glh_place_type(&target), offset, !strcmp(target.text, "this"));
    if (live->scope->function != home || (offset < 0 && offset != GLH_INEXACT))
        return;
    Dwarf_Die *variable = &live->binding->variable;
    uint64_t column = glh_die_number(variable, DW_AT_decl_column, 0);
    uint64_t line = glh_die_number(variable, DW_AT_decl_line, 0);
    if (line != site->line || (site->column && column > site->column) ||
        dwarf_tag(variable) != DW_TAG_variable) {
        target.is_borrowed = line > site->line;
        offer(hunt, target.is_borrowed ? DECLARED_LATER : HOLDS_IT_LATER, &target, offset);
        return;
    }
    if (hunt->rank == DECLARED_THERE && column > hunt->column)
        hunt->rank = ON_THE_LINE;
    hunt->column = MAX(hunt->column, column);
    offer(hunt, DECLARED_THERE, &target, offset);
}

/* Whether the call may be a realloc of what a pointer points to. */
static bool is_resized(const struct hunt *hunt, const struct glh_place *pointer)
{
    enum { MOST_ARGUMENTS = 3 };
    struct glh_place argument;
    for (size_t i = 0; i < MOST_ARGUMENTS; i++)
        if (glh_origin_of(&hunt->inquiry, hunt->call->step,
                          glh_in_register(glh_argument_registers[i]), &argument) &&
            !strcmp(argument.text, pointer->text))
            return true;
    return false;
}

static bool may_resize(const struct glh_call *call)
{
    const char *callee = call->step ? glh_callee_symbol(call->binary, call->step) : "";
    return !g_str_has_suffix(callee, "malloc") && !g_str_has_suffix(callee, "calloc") &&
           !g_str_has_prefix(callee, "_Zn");
}

static void consider_store(struct hunt *hunt, const struct glh_event *event)
{
    struct glh_place target;
    if (event->offset == GLH_INEXACT ||
        hunt->rank > (hunt->may_resize ? DECLARED_THERE : HOLDS_IT_LATER))
        return;
    uint32_t line =
        glh_scope_line(hunt->call->binary, event->step->address, hunt->level->scope->function);
    if (!line || !glh_origin_of(&hunt->inquiry, event->step, event->where, &target) ||
        !glh_place_load(&target))
        return;
    enum rank rank = line == hunt->level->location->line ? ON_THE_LINE : HOLDS_IT_LATER;
    /* `grown = realloc(list->items, ...)` is only on its way back to the member. */
    if (hunt->may_resize && event->where.slot.base != GLH_CFA && is_resized(hunt, &target))
        rank = RESIZED_MEMBER;
    offer(hunt, rank, &target, event->offset);
}

/* A constructor knows the real class, where the receiver may point to a base. */
static void consider_callee(struct hunt *hunt, const struct glh_event *event)
{
    const char *symbol = glh_callee_symbol(hunt->call->binary, event->step);
    struct glh_scope *callee = strstr(symbol, "C1E") || strstr(symbol, "C2E") ||
                                       strstr(symbol, "C1I") || strstr(symbol, "C2I")
                                   ? glh_scope_at(hunt->call->binary, event->step->target)
                                   : NULL;
    Dwarf_Die self, pointer;
    while (callee && callee->parent)
        callee = callee->parent;
    if (callee && glh_die_follow(&callee->die, DW_AT_object_pointer, &self) &&
        glh_die_bare_type(&self, &pointer))
        offer_type(hunt, glh_type_of(hunt->call->binary, &pointer), event->offset, true);
}

static void follow_block(struct hunt *hunt)
{
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(struct glh_event));
    g_autoptr(GArray) live = g_array_new(FALSE, FALSE, sizeof(struct glh_live));
    uint64_t address = 0;
    glh_call_follow(hunt->call, events);
    GLH_EACH (struct glh_event, event, events) {
        if (event->kind == GLH_STORED)
            consider_store(hunt, event);
        if (event->kind == GLH_PASSED && event->where.slot.base == glh_argument_registers[0])
            consider_callee(hunt, event);
        else if (event->kind == GLH_PASSED && !hunt->taker)
            hunt->taker = event->step;
        if (event->kind != GLH_HELD)
            continue;
        if (event->step->address != address)
            glh_scope_live(hunt->call->binary, event->step->address, hunt->level->scope, live);
        address = event->step->address;
        GLH_EACH (struct glh_live, variable, live)
            consider_variable(hunt, event, variable);
    }
}

static const struct glh_type *held_by(struct glh_place *container, const char *const *templates)
{
    Dwarf_Die type, argument;
    const char *name = glh_die_peel(&container->type, &type) ? dwarf_diename(&type) : NULL;
    g_autofree char *stem = name ? g_strndup(name, strcspn(name, "<")) : NULL;
    if (!stem || !g_strv_contains(templates, stem) || !glh_template_argument(&type, &argument))
        return NULL;
    return glh_type_element(glh_type_read(container->binary, &argument));
}

static bool offer_container(struct hunt *hunt, struct glh_place *place)
{
    static const char *const arrays[] = {"vector", "valarray", NULL};
    static const char *const pointers[] = {"unique_ptr", "shared_ptr", NULL};
    if (!glh_place_descend(place, GLH_TO_CONTAINER) || !*place->text ||
        !strcmp(place->text, "this"))
        return false;
    hunt->found.name = g_intern_string(place->text);
    hunt->found.held = held_by(place, arrays);
    hunt->found.type = hunt->found.type ?: held_by(place, pointers);
    hunt->is_borrowed = place->is_borrowed;
    return true;
}

static bool owner_by_this(struct hunt *hunt, struct glh_scope *method)
{
    struct glh_place place;
    GLH_EACH (struct glh_binding, binding, glh_scope_bindings(method))
        if (!g_strcmp0(dwarf_diename(&binding->variable), "this") &&
            glh_origin_of_variable(&hunt->inquiry, hunt->call->step, binding, &place) &&
            offer_container(hunt, &place))
            return true;
    return false;
}

static bool owner_by_argument(struct hunt *hunt, const struct glh_step *step)
{
    struct glh_place place;
    return glh_origin_of(&hunt->inquiry, step, glh_in_register(glh_argument_registers[0]),
                         &place) &&
           offer_container(hunt, &place);
}

/* `owner = make_unique<T>()` builds a temporary, and a later call moves it into the owner. */
static bool owner_of_temporary(struct hunt *hunt)
{
    enum { MOST_STEPS = 40 };
    const struct glh_listing *listing = hunt->call->listing;
    const struct glh_step *step = hunt->call->step;
    struct glh_slot built, moved;
    if (!glh_origin_in_frame(listing, step, glh_argument_registers[0], &built))
        return false;
    for (int i = 0; i < MOST_STEPS && step; i++) {
        if (step->control == GLH_CALLS &&
            glh_origin_in_frame(listing, step, glh_argument_registers[1], &moved) &&
            moved.base == built.base && moved.offset == built.offset)
            return owner_by_argument(hunt, step);
        step = glh_listing_step(listing, step->control == GLH_JUMPS ? step->target
                                                                    : step->address + step->bytes);
    }
    return false;
}

static bool find_container(struct hunt *hunt, bool arrives)
{
    for (const struct glh_level *inner = hunt->level; inner-- > hunt->call->levels;)
        if (inner->scope && inner->location->is_system &&
            owner_by_this(hunt, inner->scope->function))
            return true;
    return !arrives && (owner_by_argument(hunt, hunt->call->step) || owner_of_temporary(hunt));
}

static void find_without_code(struct hunt *hunt, bool arrives)
{
    struct glh_place place = new_place(hunt);
    if (!glh_receiver_declared(hunt->level, &place) &&
        !glh_receiver_in_source(hunt->call, hunt->level, &place))
        return;
    struct glh_place target = place;
    bool is_pointer = glh_place_load(&target);
    /* In `line = fgets(...)` or `n = printf(...)` the block is the stream's buffer. */
    struct glh_place owner = place, pointee = target;
    if (!arrives && place.type.addr && !glh_place_descend(&owner, GLH_TO_CONTAINER) &&
        !(is_pointer && glh_place_descend(&pointee, GLH_TO_CONTAINER)))
        return;
    hunt->found.name = g_intern_string(place.text);
    if (is_pointer && arrives && !(hunt->is_borrowed && hunt->found.type))
        hunt->found.type = glh_place_type(&target);
}

static const struct glh_type *returned_type(const struct hunt *hunt)
{
    Dwarf_Die pointer;
    if (!glh_die_bare_type(&hunt->level->scope->function->die, &pointer) ||
        !glh_die_is_pointer(&pointer))
        return NULL;
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(struct glh_event));
    const struct glh_call *call = hunt->call;
    bool is_inlined = hunt->level->scope->function->parent;
    if (!is_inlined && call->step && call->step->control == GLH_CALLS &&
        !glh_follow(call->listing, call->step, glh_in_register(GLH_RESULT_REGISTER), events)
             .is_returned)
        return NULL;
    return glh_type_element(glh_type_of(call->binary, &pointer));
}

static void settle_type(struct hunt *hunt)
{
    struct glh_receiver *found = &hunt->found;
    const struct glh_receiver *widest = &hunt->widest;
    if (!found->name && !found->type)
        found->type = returned_type(hunt);
    if (!widest->type || hunt->types_conflict)
        return;
    if (!found->type || glh_type_is_byte(found->type) ||
        (hunt->is_constructed && glh_type_extends(widest->type, found->type) &&
         widest->offset == found->offset))
        *found = (struct glh_receiver){found->name, widest->type, widest->offset};
}

static const char *class_of(glh_binary *binary, struct glh_scope *scope)
{
    Dwarf_Die parent;
    return glh_debug_parent(binary->debug, &scope->function->die, &parent) &&
                   glh_die_is_record(&parent)
               ? glh_debug_name(binary->debug, &parent)
               : NULL;
}

static struct glh_receiver hunt_with_dwarf(const struct glh_call *call,
                                           const struct glh_level *level, bool arrives)
{
    struct glh_inquiry inquiry = {call->listing, level->scope,
                                  class_of(call->binary, level->scope)};
    struct hunt hunt = {call, level, inquiry, may_resize(call)};
    struct glh_place declared = new_place(&hunt);
    if (call->step && arrives)
        follow_block(&hunt);
    bool is_owned = call->step && find_container(&hunt, arrives);
    bool is_weak = hunt.rank < ON_THE_LINE && glh_receiver_declared(level, &declared);
    /* A borrowed name differs between the inlined copies of one call, and would split its object.
     */
    if (hunt.is_borrowed || (!is_owned && (!hunt.rank || is_weak)))
        find_without_code(&hunt, arrives);
    if (!hunt.found.name && hunt.taker)
        owner_by_argument(&hunt, hunt.taker);
    if (arrives)
        settle_type(&hunt);
    return hunt.found;
}

/* With symbols alone, a global that is no more than a pointer can be named. */
static struct glh_receiver hunt_with_symbols(const struct glh_call *call)
{
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(struct glh_event));
    glh_call_follow(call, events);
    GLH_EACH (struct glh_event, event, events) {
        if (event->kind != GLH_STORED || event->where.slot.base != GLH_ABSOLUTE)
            continue;
        const struct glh_symbol *symbol =
            glh_intervals_find(call->binary->image.symbols, event->where.slot.offset);
        if (symbol && symbol->range.start == (uint64_t)event->where.slot.offset)
            return (struct glh_receiver){glh_symbol_name(symbol->name)};
    }
    return (struct glh_receiver){0};
}

const struct glh_receiver *glh_receiver_at(const struct glh_call *call, size_t level, bool arrives)
{
    const struct glh_level *site = &call->levels[level];
    GHashTable *receivers = glh_binary_cache(call->binary, "receivers", NULL);
    void *key = (char *)site + arrives;
    struct glh_receiver *receiver = g_hash_table_lookup(receivers, key);
    if (receiver)
        return receiver;
    receiver = glh_keep_new(call->binary->symbolizer, sizeof *receiver);
    if (site->scope)
        *receiver = hunt_with_dwarf(call, site, arrives);
    else if (arrives)
        *receiver = hunt_with_symbols(call);
    g_hash_table_insert(receivers, key, receiver);
    return receiver;
}
