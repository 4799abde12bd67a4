#include "report/symbols/naming/origin.h"

#include "report/symbols/dwarf/lines.h"
#include <string.h>

enum { MAX_VISITS = 600, MAX_WAYS_IN = 6, MAX_LOADS = 4 };

struct search {
    const struct glh_inquiry *inquiry;
    glh_binary *binary;
    GHashTable *seen;
    GArray *live;
    uint64_t start; /* the instruction that was asked about */
    int loads;
};

static bool address_of(struct search *search, const struct glh_step *step,
                       struct glh_operand operand, struct glh_place *place);

/* The variable lies at a slot of the frame, or where a register points. */
static bool lies_at(const struct glh_binding *binding, uint64_t code, struct glh_slot slot,
                    struct glh_place *place)
{
    if (binding->storage != GLH_IN_MEMORY)
        return false;
    struct glh_slot own = binding->slot;
    if (own.base != slot.base && slot.base == GLH_CFA)
        own = glh_slot_in_frame(place->binary, code, own);
    Dwarf_Die variable = binding->variable;
    return own.base == slot.base && (uint64_t)(slot.offset - own.offset) < MAX(binding->bytes, 1) &&
           glh_place_in_variable(place, &variable,
                                 binding->piece_offset + slot.offset - own.offset);
}

static bool points_to_variable(const struct glh_binding *binding, struct glh_place *place,
                               int64_t offset)
{
    Dwarf_Die variable = binding->variable;
    return glh_place_in_variable(place, &variable, (int64_t)binding->piece_offset + offset);
}

bool glh_binding_explains(const struct glh_binding *binding, uint64_t code,
                          struct glh_operand holder, struct glh_place *place)
{
    if (holder.is_memory && binding->storage == GLH_BY_POINTER) {
        struct glh_slot own = glh_slot_in_frame(place->binary, code, binding->slot);
        return own.base == holder.slot.base && own.offset == holder.slot.offset &&
               points_to_variable(binding, place, 0);
    }
    if (holder.is_memory)
        return lies_at(binding, code, holder.slot, place) && glh_place_load(place);
    if (binding->slot.base != holder.slot.base)
        return false;
    if (binding->storage == GLH_IN_MEMORY && binding->slot.base != GLH_FRAME_POINTER)
        return points_to_variable(binding, place, -binding->slot.offset);
    if (binding->storage == GLH_IN_MEMORY)
        return !binding->slot.offset && points_to_variable(binding, place, 0);
    if (binding->storage != GLH_AS_VALUE || !points_to_variable(binding, place, 0) ||
        !glh_place_load(place))
        return false;
    place->offset -= binding->slot.offset;
    return true;
}

/* 0 for a variable that should be passed over. */
static uint64_t worth(const struct search *search, struct glh_scope *scope, struct glh_place *place)
{
    struct glh_scope *home = search->inquiry->home;
    Dwarf_Die type;
    if (!place->type.addr || !glh_die_peel(&place->type, &type))
        return 0;
    uint64_t bytes = glh_die_bytes(&type);
    bool is_record = glh_die_is_record(&type);
    if (!home)
        return place->is_doubtful || (bytes == 1 && !is_record) ? 0 : 1 + 2 * bytes + is_record;
    if (!*place->text || glh_scope_is_system(search->binary, scope) || (bytes == 1 && !is_record))
        return 0;
    return scope->function == home->function ? 2 : 1;
}

static bool best_variable(struct search *search, const struct glh_step *step,
                          struct glh_operand operand, bool as_holder, struct glh_place *place)
{
    uint64_t best = 0;
    struct glh_place candidate = *place;
    glh_scope_live(search->binary, step->address, search->inquiry->home, search->live);
    GLH_EACH (struct glh_live, live, search->live) {
        if (as_holder ? !glh_binding_explains(live->binding, step->address, operand, &candidate)
                      : !lies_at(live->binding, step->address, operand.slot, &candidate))
            continue;
        uint64_t value = worth(search, live->scope, &candidate);
        if (value > best && !glh_is_declared_later(search->binary, search->start, live)) {
            best = value;
            *place = candidate;
            place->is_borrowed =
                search->inquiry->home && live->scope->function != search->inquiry->home->function;
        }
    }
    return best;
}

static bool value_of(struct search *search, const struct glh_step *step, struct glh_operand holder,
                     struct glh_place *place);

/* Code in a shared library reaches a global through a slot that the dynamic linker fills. */
static bool imported_global(struct search *search, uint64_t slot, struct glh_place *place)
{
    const char *name = glh_image_import(&search->binary->image, slot);
    if (name)
        GLH_EACH (struct glh_symbol, symbol, search->binary->image.symbols)
            if (!strcmp(symbol->name, name))
                return glh_place_in_global(place, symbol->range.start);
    return false;
}

static bool is_in_frame(struct glh_slot slot)
{
    return slot.base == GLH_CFA || slot.base == GLH_STACK_POINTER;
}

static bool source_of(struct search *search, const struct glh_step *step, struct glh_operand from,
                      struct glh_place *place)
{
    if (!from.is_memory)
        return address_of(search, step, from, place);
    struct glh_operand spilled = from;
    spilled.slot = glh_slot_in_frame(search->binary, step->address, from.slot);
    if (is_in_frame(spilled.slot) && !from.is_indexed)
        return value_of(search, step, spilled, place);
    if (from.slot.base == GLH_ABSOLUTE && imported_global(search, from.slot.offset, place))
        return true;
    bool found = search->loads++ < MAX_LOADS && address_of(search, step, from, place) &&
                 glh_place_load(place) && place->type.addr;
    search->loads--;
    return found;
}

static bool result_of(struct search *search, const struct glh_step *call, struct glh_place *place)
{
    struct glh_scope *callee =
        call->is_through_slot ? NULL : glh_scope_at(search->binary, call->target);
    while (callee && callee->parent)
        callee = callee->parent;
    if (!callee || !glh_place_in_variable(place, &callee->die, 0))
        return false;
    *place->text = '\0';
    if (!glh_place_load(place))
        return false;
    /* Unoptimised code calls operator[], get() and the like on the container that it means. */
    struct glh_place owner = *place;
    if (search->inquiry->home && glh_scope_is_system(search->binary, callee) &&
        address_of(search, call, glh_in_register(glh_argument_registers[0]), &owner) &&
        glh_place_descend(&owner, GLH_TO_CONTAINER)) {
        memcpy(place->text, owner.text, sizeof place->text);
        place->is_in_library = true;
        place->is_indexed =
            !strstr(glh_debug_name(search->binary->debug, &callee->die) ?: "", "_ptr");
        place->is_by_reference = false;
    }
    return place->type.addr;
}

static bool is_same(struct search *search, const struct glh_step *step, struct glh_operand operand,
                    struct glh_operand holder)
{
    if (operand.is_memory != holder.is_memory || operand.is_indexed)
        return false;
    struct glh_slot slot = operand.is_memory
                               ? glh_slot_in_frame(search->binary, step->address, operand.slot)
                               : operand.slot;
    return slot.base == holder.slot.base && slot.offset == holder.slot.offset;
}

/* The holder is stored to a member or global, whose name and type it can then share. */
static bool is_saved(struct search *search, const struct glh_step *step,
                     const struct glh_move *move, struct glh_operand holder)
{
    return move->to.is_memory && is_same(search, step, move->from, holder) &&
           !is_in_frame(glh_slot_in_frame(search->binary, step->address, move->to.slot));
}

/* Where `holder` points just after `step`. */
static bool value_after(struct search *search, const struct glh_step *step,
                        struct glh_operand holder, struct glh_place *place)
{
    struct glh_effect effect;
    glh_listing_effect(search->inquiry->listing, step, &effect);
    bool is_changed = !holder.is_memory && effect.written_registers >> holder.slot.base & 1;
    for (const struct glh_move *move = effect.moves; move < effect.moves + effect.move_count;
         move++) {
        if (is_saved(search, step, move, holder) && source_of(search, step, move->to, place))
            return true;
        if (!is_same(search, step, move->to, holder))
            continue;
        if (source_of(search, step, move->from, place)) {
            place->is_indexed |= move > effect.moves && move->is_conditional;
            return true;
        }
        is_changed = !move->is_conditional || effect.move_count > 1;
    }
    if (is_changed)
        return step->control == GLH_CALLS && holder.slot.base == GLH_RESULT_REGISTER &&
               result_of(search, step, place);
    return value_of(search, step, holder, place);
}

/* Where a register, or a slot of the frame, points just before `step`. Any path will do, since all
 * must give the code the same type. */
static bool value_of(struct search *search, const struct glh_step *step, struct glh_operand holder,
                     struct glh_place *place)
{
    uint64_t state =
        step->address ^ (uint64_t)holder.slot.base << 56 ^ (uint64_t)holder.slot.offset << 36;
    if ((!holder.is_memory && holder.slot.base >= GLH_REGISTER_COUNT) ||
        g_hash_table_size(search->seen) > MAX_VISITS ||
        !g_hash_table_add(search->seen, GSIZE_TO_POINTER(state)))
        return false;
    if (best_variable(search, step, holder, true, place))
        return true;
    const struct glh_step *before[MAX_WAYS_IN];
    size_t count = glh_listing_before(search->inquiry->listing, step, before, MAX_WAYS_IN);
    for (size_t i = 0; i < count; i++)
        if (value_after(search, before[i], holder, place))
            return true;
    return false;
}

static bool from_register(struct search *search, const struct glh_step *step, uint8_t reg,
                          int64_t offset, struct glh_place *place)
{
    if (!value_of(search, step, glh_in_register(reg), place))
        return false;
    place->offset += offset;
    return true;
}

static bool address_of(struct search *search, const struct glh_step *step,
                       struct glh_operand operand, struct glh_place *place)
{
    struct glh_slot slot = operand.slot;
    operand.slot = glh_slot_in_frame(search->binary, step->address, slot);
    bool found = false;
    if (slot.base == GLH_ABSOLUTE)
        found = glh_place_in_global(place, slot.offset);
    else if (is_in_frame(operand.slot) || slot.base == GLH_FRAME_POINTER)
        found = best_variable(search, step, operand, false, place);
    if (!found && !is_in_frame(operand.slot))
        found = from_register(search, step, slot.base, slot.offset, place) ||
                from_register(search, step, operand.other_base, slot.offset, place);
    place->is_indexed |= found && operand.is_indexed;
    return found;
}

static bool seek(const struct glh_inquiry *inquiry, const struct glh_step *step,
                 struct glh_operand operand, bool is_loaded, struct glh_place *place)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) live = g_array_new(FALSE, FALSE, sizeof(struct glh_live));
    struct search search = {inquiry, inquiry->listing->binary, seen, live,
                            step ? step->address : 0};
    *place = (struct glh_place){.binary = search.binary, .home_class = inquiry->home_class};
    return step && (is_loaded ? source_of : address_of)(&search, step, operand, place);
}

bool glh_origin_of(const struct glh_inquiry *inquiry, const struct glh_step *step,
                   struct glh_operand operand, struct glh_place *place)
{
    return seek(inquiry, step, operand, false, place);
}

bool glh_origin_of_variable(const struct glh_inquiry *inquiry, const struct glh_step *step,
                            const struct glh_binding *binding, struct glh_place *place)
{
    const struct glh_listing *listing = inquiry->listing;
    if (binding->storage == GLH_AS_ALIAS) {
        Dwarf_Die alias = binding->alias;
        *place = (struct glh_place){.binary = listing->binary, .home_class = inquiry->home_class};
        return glh_place_in_variable(place, &alias, binding->slot.offset);
    }
    if (binding->storage == GLH_AS_ARGUMENT)
        step = glh_listing_step(listing, listing->code.start);
    else if (!glh_interval_holds(binding->range, step->address))
        step = glh_listing_step(listing, binding->range.start);
    struct glh_operand value = {.slot = binding->slot,
                                .is_memory = binding->storage == GLH_IN_MEMORY,
                                .other_base = GLH_NO_REGISTER};
    return binding->storage != GLH_BY_POINTER && seek(inquiry, step, value, true, place);
}

bool glh_origin_in_frame(const struct glh_listing *listing, const struct glh_step *step,
                         uint8_t reg, struct glh_slot *slot)
{
    enum { MOST_STEPS = 64 };
    for (int i = 0; i < MOST_STEPS && glh_listing_before(listing, step, &step, 1); i++) {
        struct glh_effect effect;
        glh_listing_effect(listing, step, &effect);
        if (!(effect.written_registers >> reg & 1))
            continue;
        struct glh_operand from = effect.moves[0].from;
        if (effect.move_count != 1 || from.is_memory || from.is_indexed)
            return false;
        *slot = glh_slot_in_frame(listing->binary, step->address, from.slot);
        if (is_in_frame(*slot))
            return true;
        if (from.slot.offset || from.slot.base >= GLH_REGISTER_COUNT)
            return false;
        reg = from.slot.base;
    }
    return false;
}

static const struct glh_typed_access *find_typed_access(glh_binary *binary, uint64_t instruction)
{
    if (!glh_scope_at(binary, instruction))
        return NULL;
    struct glh_inquiry inquiry = {glh_listing_at(binary, instruction)};
    const struct glh_step *step = glh_listing_step(inquiry.listing, instruction);
    struct glh_effect effect;
    struct glh_place place;
    if (!step)
        return NULL;
    glh_listing_effect(inquiry.listing, step, &effect);
    if (!effect.memory.is_memory || !glh_origin_of(&inquiry, step, effect.memory, &place) ||
        place.is_doubtful)
        return NULL;
    struct glh_typed_access access = {glh_place_type(&place), place.offset, place.is_indexed};
    return access.type && access.type->bytes ? glh_keep(binary->symbolizer, &access, sizeof access)
                                             : NULL;
}

const struct glh_typed_access *glh_typed_access_at(glh_binary *binary, uint64_t instruction)
{
    GHashTable *accesses = glh_binary_cache(binary, "accesses", NULL);
    void *access = NULL;
    if (!g_hash_table_lookup_extended(accesses, GSIZE_TO_POINTER(instruction), NULL, &access)) {
        access = (void *)find_typed_access(binary, instruction);
        g_hash_table_insert(accesses, GSIZE_TO_POINTER(instruction), access);
    }
    return access;
}
