#include "report/symbols/naming/flow.h"

#include <string.h>

#include "report/symbols/dwarf/scopes.h"

enum { MAX_HOLDERS = 12, NEARBY_STEPS = 160, FAR_STEPS = 1500 };

struct holder {
    struct glh_operand where;
    int64_t offset;
};

struct path {
    const struct glh_step *step;
    unsigned distance;
    struct holder holders[MAX_HOLDERS];
    size_t count;
};

struct walk {
    const struct glh_listing *listing;
    GArray *events;
    GArray *paths; /* breadth first, so that the nearest receiver is met first */
    GHashTable *seen;
    struct glh_flow flow;
};

static const struct holder *holder_at(const struct path *path, bool is_memory, struct glh_slot slot)
{
    for (const struct holder *at = path->holders; at < path->holders + path->count; at++)
        if (at->where.is_memory == is_memory && at->where.slot.base == slot.base &&
            (!is_memory || at->where.slot.offset == slot.offset))
            return at;
    return NULL;
}

static const struct holder *in_register(const struct path *path, uint8_t reg)
{
    return holder_at(path, false, (struct glh_slot){reg, 0});
}

static struct glh_operand in_frame(const struct walk *walk, const struct glh_step *step,
                                   struct glh_operand operand)
{
    if (operand.is_memory)
        operand.slot = glh_slot_in_frame(walk->listing->binary, step->address, operand.slot);
    return operand;
}

/* Whether an operand's value points into the block, and where. */
static bool evaluate(const struct path *path, struct glh_operand from, int64_t *offset)
{
    const struct holder *holder = holder_at(path, from.is_memory, from.slot);
    if (from.is_memory) {
        *offset = holder ? holder->offset : 0;
        return holder && !from.is_indexed;
    }
    holder = holder ? holder : in_register(path, from.other_base);
    if (holder)
        *offset = from.is_indexed || holder->offset == GLH_INEXACT
                      ? GLH_INEXACT
                      : holder->offset + from.slot.offset;
    return holder;
}

static void note(struct walk *walk, const struct path *path, enum glh_event_kind kind,
                 struct holder holder)
{
    struct glh_event event = {kind, path->step, holder.where, holder.offset, path->distance};
    if (walk->events)
        g_array_append_val(walk->events, event);
}

static void hold(struct path *path, struct holder holder)
{
    if (path->count < MAX_HOLDERS && !holder_at(path, holder.where.is_memory, holder.where.slot))
        path->holders[path->count++] = holder;
}

static bool survives(const struct holder *holder, const struct glh_effect *effect)
{
    struct glh_slot slot = holder->where.slot, written = effect->memory.slot;
    if (effect->move_count == 1 && effect->moves[0].is_conditional)
        return true;
    if (slot.base < GLH_REGISTER_COUNT && effect->written_registers >> slot.base & 1)
        return holder->where.is_memory && slot.base == GLH_STACK_POINTER;
    return !holder->where.is_memory || slot.base != written.base ||
           (uint64_t)(slot.offset - written.offset) >= effect->written_bytes;
}

static bool returns_its_argument(const char *symbol)
{
    static const char *const names[] = {"memset",  "memcpy",       "memmove",      "strcpy",
                                        "strncpy", "__memset_chk", "__memcpy_chk", NULL};
    g_autofree char *unversioned = g_strndup(symbol, strcspn(symbol, "@"));
    return g_strv_contains(names, unversioned);
}

static void pass_argument(struct walk *walk, const struct path *path, struct path *next)
{
    const struct holder *argument = in_register(path, glh_argument_registers[0]);
    const struct holder *second = in_register(path, glh_argument_registers[1]);
    if (second)
        note(walk, path, GLH_PASSED, *second);
    if (!argument)
        return;
    note(walk, path, GLH_PASSED, *argument);
    if (returns_its_argument(glh_callee_symbol(walk->listing->binary, path->step)))
        hold(next, (struct holder){glh_in_register(GLH_RESULT_REGISTER), argument->offset});
}

static struct path execute(struct walk *walk, const struct path *path)
{
    struct glh_effect effect;
    struct path next = {.distance = path->distance + 1};
    glh_listing_effect(walk->listing, path->step, &effect);
    walk->flow.is_used |= effect.memory.is_memory && in_register(path, effect.memory.slot.base);
    if (effect.written_bytes)
        effect.memory = in_frame(walk, path->step, effect.memory);
    if (path->step->control == GLH_CALLS || glh_listing_leaves(walk->listing, path->step))
        pass_argument(walk, path, &next);
    for (size_t i = 0; i < effect.move_count; i++) {
        struct holder holder;
        if (!evaluate(path, in_frame(walk, path->step, effect.moves[i].from), &holder.offset))
            continue;
        holder.where = in_frame(walk, path->step, effect.moves[i].to);
        walk->flow.is_used = true;
        if (holder.where.is_memory && !in_register(path, holder.where.slot.base))
            note(walk, path, GLH_STORED, holder);
        if (!holder.where.is_indexed)
            hold(&next, holder);
    }
    for (size_t i = 0; i < path->count; i++)
        if (survives(&path->holders[i], &effect))
            hold(&next, path->holders[i]);
    return next;
}

/* A path goes on past a join only if it brings the pointer in a new register. */
static void go_to(struct walk *walk, struct path path, uint64_t address)
{
    uint64_t known = GPOINTER_TO_SIZE(g_hash_table_lookup(walk->seen, GSIZE_TO_POINTER(address)));
    uint64_t registers = known;
    for (const struct holder *at = path.holders; at < path.holders + path.count; at++)
        registers |=
            UINT64_C(1) << (at->where.is_memory ? GLH_STACK_POINTER
                                                : at->where.slot.base % GLH_REGISTER_COUNT);
    path.step = glh_listing_step(walk->listing, address);
    if (!path.step || registers == known)
        return;
    g_hash_table_insert(walk->seen, GSIZE_TO_POINTER(address), GSIZE_TO_POINTER(registers));
    g_array_append_val(walk->paths, path);
}

static void leave(struct walk *walk, const struct path *path)
{
    const struct holder *result = in_register(path, GLH_RESULT_REGISTER);
    /* A path that tests for null returns the pointer as it came, so an offset is worth more. */
    if (result && (!walk->flow.is_returned || !walk->flow.returned_offset))
        walk->flow.returned_offset = result->offset;
    walk->flow.is_returned |= result != NULL;
}

static void advance(struct walk *walk, const struct path *path)
{
    const struct glh_step *step = path->step;
    for (size_t i = 0; i < path->count; i++)
        note(walk, path, GLH_HELD, path->holders[i]);
    struct path next = execute(walk, path);
    if (step->control == GLH_RETURNS ||
        (step->control == GLH_JUMPS && glh_listing_leaves(walk->listing, step) &&
         returns_its_argument(glh_callee_symbol(walk->listing->binary, step))))
        leave(walk, &next);
    if (glh_listing_goes_on(walk->listing, step))
        go_to(walk, next, step->address + step->bytes);
    if (step->control == GLH_BRANCHES || step->control == GLH_JUMPS) {
        walk->flow.is_lost |=
            step->control == GLH_JUMPS && !glh_listing_step(walk->listing, step->target);
        go_to(walk, next, step->target);
    }
}

struct glh_flow glh_follow(const struct glh_listing *listing, const struct glh_step *call,
                           struct glh_operand first, GArray *events)
{
    g_autoptr(GArray) paths = g_array_new(FALSE, FALSE, sizeof(struct path));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct walk walk = {listing, events, paths, seen};
    size_t most = events ? NEARBY_STEPS : FAR_STEPS;
    go_to(&walk, (struct path){.holders = {{first}}, .count = 1}, call->address + call->bytes);
    for (size_t i = 0; i < MIN(paths->len, most); i++) {
        struct path path = g_array_index(paths, struct path, i);
        if (path.step != call)
            advance(&walk, &path);
    }
    walk.flow.is_lost |= paths->len > most;
    return walk.flow;
}
