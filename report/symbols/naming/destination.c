#include "report/symbols/naming/destination.h"

#include <string.h>

#include "report/symbols/binary/compatible.h"
#include "report/symbols/dwarf/lines.h"
#include "report/symbols/dwarf/type_reader.h"
#include "report/symbols/flow/callee.h"

static const struct glh_goal to_pointer = {GLH_TO_POINTER};

/* 0 for a node at or just after the call. */
static uint64_t distance(const struct glh_viewpoint *from, uint32_t node)
{
    uint64_t start = glh_function_order(from->function, from->node),
             own = glh_function_order(from->function, node);
    return own >= start ? (own >> 32) - (start >> 32) : UINT16_MAX;
}

static uint64_t with_nearness(uint64_t rank, const struct glh_viewpoint *from, uint32_t node)
{
    return rank << 40 | (UINT16_MAX - MIN(distance(from, node), UINT16_MAX)) << 24 |
           (0xffffff - MIN(node, 0xffffff));
}

static bool is_declared_at(Dwarf_Die *variable, const struct glh_location *site)
{
    return site && glh_die_number(variable, DW_AT_decl_line, 0) == site->line &&
           (!site->column || glh_die_number(variable, DW_AT_decl_column, 0) <= site->column);
}

static bool read_holder(const struct glh_viewpoint *from, const struct glh_holder *holder,
                        const glh_uses *uses, struct glh_destination *local)
{
    struct glh_path *path = &local->origin.path;
    struct glh_copy copy;
    if (holder->scope->function != from->scope->function ||
        !glh_uses_find(uses, holder->value, &copy) ||
        (copy.offset < 0 && copy.offset != GLH_INEXACT) ||
        (copy.is_merged && !glh_scope_within(from->scope, holder->scope)) ||
        !glh_path_at_variable(from->function->binary, &holder->binding->variable, holder->offset,
                              path) ||
        !path->root || path->root == GLH_ROOT_THIS)
        return false;
    /* An array of a size that is not constant lies in the block. */
    bool is_array = holder->is_address && !holder->binding->bytes;
    if (!is_array && (holder->is_address || !glh_path_descend(path, &to_pointer)))
        return false;
    local->origin.root_value = NULL;
    local->address = NULL;
    local->offset = copy.offset;
    local->type = is_array ? glh_path_type(path) : glh_path_pointee_type(path);
    local->is_merged = copy.is_merged;
    return true;
}

bool glh_find_local(const struct glh_viewpoint *from, const struct glh_location *site,
                    const glh_uses *uses, struct glh_destination *local)
{
    uint64_t best = 0;
    struct glh_destination candidate;
    GLH_EACH (struct glh_holder, holder, from->function->holders) {
        if (!read_holder(from, holder, uses, &candidate))
            continue;
        Dwarf_Die *variable = &holder->binding->variable;
        candidate.is_certain = is_declared_at(variable, site);
        uint64_t column = candidate.is_certain ? glh_die_number(variable, DW_AT_decl_column, 0) : 0;
        bool is_earlier = site && glh_die_number(variable, DW_AT_decl_line, 0) <= site->line;
        uint64_t rank = with_nearness(1 + (candidate.is_certain << 14 | MIN(column, 1023) << 4 |
                                           !candidate.is_merged << 3 | is_earlier << 2 |
                                           (candidate.offset != GLH_INEXACT) << 1),
                                      from, holder->node);
        if (rank > best) {
            best = rank;
            *local = candidate;
        }
    }
    return best;
}

/* Whether the call may be a realloc of what is stored at an address. */
static bool is_resized(const struct glh_viewpoint *from, const struct glh_sum *address)
{
    enum { MOST_ARGUMENTS = 3 };
    struct glh_function *function = from->function;
    const char *callee =
        glh_callee_symbol(function->binary, glh_function_step(function, from->node));
    if (g_str_has_suffix(callee, "malloc") || g_str_has_suffix(callee, "calloc") ||
        g_str_has_prefix(callee, "_Zn"))
        return false;
    for (size_t i = 0; i < MOST_ARGUMENTS; i++) {
        const struct glh_sum *argument = function->flow->nodes[from->node].arguments[i];
        const struct glh_unknown *base = argument ? glh_sum_base(argument) : NULL;
        if (base && base->kind == GLH_UNKNOWN_LOAD && base->operands[0] == address)
            return true;
    }
    return false;
}

enum store_rank {
    NO_DESTINATION,
    COPY_OF_LOCAL, /* in an argument pack, a view or an untyped global: the local says more */
    LINK,
    IN_UNKNOWN_OBJECT,
    IN_LOCAL_OBJECT,
    IN_LASTING_OBJECT,
};

static enum store_rank rank_of(const struct glh_destination *store, bool is_indexed)
{
    const struct glh_path *path = &store->origin.path;
    const struct glh_path_step *member = glh_path_last_member(path);
    bool is_local = path->root == GLH_ROOT_LOCAL ||
                    (path->root == GLH_ROOT_PARAMETER && !store->origin.root_value);
    bool is_in_place = true;
    for (size_t i = 0; i < path->count; i++)
        is_in_place &= path->steps[i].kind == GLH_MEMBER || path->steps[i].kind == GLH_ELEMENT;
    if (!path->root && path->is_ambiguous && !store->is_new_node)
        return NO_DESTINATION;
    if (!path->root && !member)
        return store->origin.root_value && path->is_in_library ? IN_LOCAL_OBJECT : NO_DESTINATION;
    if (store->is_merged || store->offset == GLH_INEXACT ||
        (path->is_ambiguous && !store->is_new_node))
        return COPY_OF_LOCAL;
    bool is_bare = !member && (path->root == GLH_ROOT_GLOBAL || is_local);
    if ((is_bare && !store->type && !path->is_in_library) ||
        (!is_indexed && is_in_place && (is_local || (is_bare && path->count))))
        return COPY_OF_LOCAL;
    if (member && member->is_link)
        return LINK;
    if (!path->root)
        return store->origin.root_value ? IN_LOCAL_OBJECT : IN_UNKNOWN_OBJECT;
    return is_local ? IN_LOCAL_OBJECT : IN_LASTING_OBJECT;
}

/* clang turns `if (c) t->x = p; else t->y = p;` into an index that counts members. */
static bool chooses_member(const struct glh_sum *address, const struct glh_path *path)
{
    const struct glh_path_step *last = path->count ? &path->steps[path->count - 1] : NULL;
    if (!last || last->kind != GLH_MEMBER || last->owning_members < 2 || last->is_link)
        return false;
    GLH_EACH_TERM(term, address)
    {
        if (term->times == sizeof(uint64_t) && term->unknown->kind == GLH_UNKNOWN_OTHER)
            return true;
    }
    return false;
}

static bool read_store(const struct glh_viewpoint *from, const struct glh_store *store,
                       const glh_uses *uses, struct glh_destination *found)
{
    struct glh_function *function = from->function;
    struct glh_viewpoint there = {function, store->node, from->scope};
    struct glh_copy copy, into;
    if (!glh_uses_find(uses, store->value, &copy) ||
        (copy.offset < 0 && copy.offset != GLH_INEXACT) ||
        (glh_uses_find(uses, store->address, &into) && !into.is_merged) ||
        !glh_origin_of(&there, store->address, &to_pointer, &found->origin) ||
        chooses_member(store->address, &found->origin.path))
        return false;
    found->address = store->address;
    found->offset = copy.offset;
    found->is_merged = copy.is_merged && copy.is_carried;
    const struct glh_unknown *base = glh_sum_base(store->address);
    found->is_new_node = base && base->kind == GLH_UNKNOWN_RESULT;
    found->type = glh_path_pointee_type(&found->origin.path);
    /* A plain local is no store. */
    const struct glh_path *path = &found->origin.path;
    if (!path->root && glh_is_frame_address(function, store->address))
        return false;
    return path->count || path->root == GLH_ROOT_GLOBAL || path->is_in_library ||
           glh_function_argument(function, store->address) >= 0;
}

/* A store that could name the block. */
struct option {
    struct glh_destination destination;
    const struct glh_store *store;
    const char *place; /* the member, or else the variable; NULL for a link or a mere copy */
    uint64_t worth;
};

enum way { UNREACHED, KEPT_NOWHERE, KEPT_ELSEWHERE };

static enum way way_through(const GArray *options, const char *place,
                            const struct glh_basic_block *block, enum way way)
{
    GLH_EACH (struct option, option, options) {
        if (!option->place || option->store->node < block->first ||
            option->store->node >= block->end)
            continue;
        if (option->place != place)
            way = KEPT_ELSEWHERE;
        else if (!option->store->is_one_of)
            return UNREACHED;
    }
    return way;
}

/* Whether the block can go to another place and never to this one, as `if (empty) first = p` is
 * passed by. The name would then be wrong for some blocks. */
static bool is_passed_by(const struct glh_viewpoint *from, const GArray *options, const char *place)
{
    const struct glh_basic_block *start = from->function->flow->nodes[from->node].block;
    const GPtrArray *blocks = from->function->flow->graph->blocks;
    g_autofree enum way *ways = g_new0(enum way, blocks->len);
    ways[start->index] = KEPT_NOWHERE;
    GLH_EACH_POINTER (const struct glh_basic_block, block, blocks) {
        enum way way =
            ways[block->index] ? way_through(options, place, block, ways[block->index]) : UNREACHED;
        enum glh_step_kind last = glh_function_step(from->function, block->end - 1)->kind;
        bool ends = last == GLH_STEP_RETURN || (last == GLH_STEP_JUMP && !block->after->len);
        GLH_EACH_POINTER (const struct glh_basic_block, next, block->after) {
            ends |= next->index <= start->index;
            ways[next->index] = MAX(ways[next->index], way);
        }
        if (ends && way == KEPT_ELSEWHERE)
            return true;
    }
    return false;
}

static int worthiest_first(const void *left, const void *right)
{
    return GLH_ORDER(((const struct option *)right)->worth, ((const struct option *)left)->worth);
}

static bool choose_store(const struct glh_viewpoint *from, GArray *options,
                         struct glh_destination *found)
{
    g_array_sort(options, worthiest_first);
    GLH_EACH (struct option, option, options) {
        *found = option->destination;
        if (options->len == 1 || !option->place ||
            (found->is_certain && !option->store->is_one_of) ||
            !is_passed_by(from, options, option->place))
            return true;
    }
    return false;
}

bool glh_find_store(const struct glh_viewpoint *from, const struct glh_location *site,
                    const glh_uses *uses, const struct glh_destination *local,
                    struct glh_destination *found)
{
    struct glh_function *function = from->function;
    g_autoptr(GArray) options = g_array_new(false, false, sizeof(struct option));
    bool is_linked = false;
    struct glh_destination candidate;
    GLH_EACH (struct glh_store, store, function->stores) {
        if (!read_store(from, store, uses, &candidate))
            continue;
        uint32_t line =
            glh_scope_line(function->binary, glh_function_step(function, store->node)->address,
                           from->scope->function);
        enum store_rank rank =
            rank_of(&candidate, store->address->count && (!glh_sum_base(store->address) ||
                                                          candidate.origin.path.is_indexed));
        bool is_grown = site && is_resized(from, store->address);
        /* The optimiser moves a store out of an inlined function's code. */
        bool is_own = line || candidate.origin.path.root == GLH_ROOT_THIS ||
                      candidate.origin.path.root == GLH_ROOT_PARAMETER;
        candidate.is_certain =
            is_grown || (site && line == site->line && !(local && local->is_certain));
        is_linked |= rank == LINK;
        if (local && rank && local->offset != GLH_INEXACT && candidate.offset > local->offset)
            rank = COPY_OF_LOCAL;
        /* `next->previous = &node->next` keeps the address of a link, and not the node. */
        struct glh_scope *scope =
            glh_scope_at(function->binary, glh_function_step(function, store->node)->address);
        bool is_assigned =
            candidate.is_certain && scope && scope->function == from->scope->function;
        if (!is_assigned && candidate.offset > (local ? MAX(local->offset, 0) : 0) &&
            candidate.type && candidate.type->kind == GLH_TYPE_POINTER)
            continue;
        if (!is_own || !rank || (local && rank == COPY_OF_LOCAL && !candidate.is_certain))
            continue;
        uint64_t worth = with_nearness(is_grown << 6 | (candidate.offset != GLH_INEXACT) << 5 |
                                           (rank != LINK) << 4 | candidate.is_certain << 3 | rank,
                                       from, store->node);
        const struct glh_path_step *member = glh_path_last_member(&candidate.origin.path);
        struct option option = {candidate, store, .worth = worth};
        if (rank > LINK)
            option.place = member ? member->name : candidate.origin.path.name;
        g_array_append_val(options, option);
    }
    /* A list's head and tail are one place. */
    GLH_EACH (struct option, option, options) {
        struct glh_path *path = &option->destination.origin.path;
        if (is_linked)
            glh_path_mark_list_end(path);
        if (path->count && path->steps[path->count - 1].is_list_end)
            option->place = NULL;
    }
    return choose_store(from, options, found);
}

/* Where a callee stores an argument, in the terms of its own parameters. */
static bool stored_by(const glh_uses *inner, struct glh_destination *store)
{
    struct glh_viewpoint entry = {inner->function, 1, inner->function->scope};
    if (!entry.scope || !inner->is_used)
        return false;
    struct glh_destination parameter = {.offset = GLH_INEXACT};
    return glh_find_store(&entry, NULL, inner, &parameter, store) ||
           glh_find_store_by_callee(&entry, inner, NULL, store);
}

static bool substitute(const struct glh_viewpoint *from, const glh_uses *inner,
                       struct glh_destination *store)
{
    struct glh_provenance callee = store->origin;
    if (callee.path.root == GLH_ROOT_GLOBAL) {
        store->origin.root_value = NULL;
        return callee.path.count;
    }
    int argument = glh_function_argument(inner->function, callee.root_value);
    if (argument < 0 || callee.root_value->constant || !callee.path.root)
        return false;
    struct glh_goal goal = glh_path_root_goal(&callee.path);
    if (!glh_origin_of(from, from->function->flow->nodes[from->node].arguments[argument], &goal,
                       &store->origin))
        return false;
    glh_path_substitute(&store->origin.path, &callee.path);
    return store->origin.path.count &&
           (store->origin.path.root || glh_path_last_member(&store->origin.path));
}

/* An insertion makes a container the block's owner. A registry of untyped pointers, a setter that
 * sees only a base type, and a view in the frame do not. */
static bool takes_over(const struct glh_destination *store, const struct glh_destination *local,
                       bool is_in_loop)
{
    const struct glh_path *path = &store->origin.path;
    if ((path->root == GLH_ROOT_GLOBAL && !glh_path_last_member(path)) ||
        (path->root == GLH_ROOT_LOCAL && !glh_path_is_indirect(path) && !is_in_loop))
        return false;
    return store->is_new_node || path->steps[path->count - 1].kind == GLH_POINTED_ELEMENT ||
           (store->type && local->type && glh_types_compatible(store->type, local->type));
}

bool glh_find_store_by_callee(const struct glh_viewpoint *from, const glh_uses *uses,
                              const struct glh_destination *local, struct glh_destination *store)
{
    enum { MOST_CALLS = 6 };
    struct glh_function *function = from->function;
    if (local && glh_is_freed_in(uses, from->scope))
        return false;
    for (uint32_t node = 1, calls = 0;
         node < function->flow->graph->nodes->len && calls < MOST_CALLS; node++) {
        struct glh_copy copy;
        int argument = glh_uses_argument(uses, node, &copy);
        if (argument < 0 || copy.offset == GLH_INEXACT || (local && copy.is_merged) ||
            !glh_scope_line(function->binary, glh_function_step(function, node)->address,
                            from->scope->function))
            continue;
        calls++;
        g_autoptr(glh_uses) inner = glh_uses_in_callee(uses, node, argument);
        struct glh_viewpoint there = {function, node, from->scope};
        if (!inner || !stored_by(inner, store) || !substitute(&there, inner, store))
            continue;
        if (local && !takes_over(store, local, function->flow->nodes[node].block->loop))
            continue;
        store->address = NULL;
        store->offset = glh_add_offsets(copy.offset, store->offset);
        store->is_certain = false;
        return true;
    }
    return false;
}

static void offer_class(glh_binary *binary, Dwarf_Die *constructor, int64_t at,
                        const struct glh_type **best, int64_t *offset)
{
    Dwarf_Die class;
    if (at < 0 || !constructor || !glh_is_constructor(binary, constructor) ||
        !glh_debug_parent(binary->debug, constructor, &class))
        return;
    const struct glh_type *type = glh_type_read(binary, &class);
    if (type && (!*best || at < *offset || (at == *offset && type->bytes > (*best)->bytes) ||
                 (at == *offset && glh_type_extends(type, *best)))) {
        *best = type;
        *offset = at;
    }
}

const struct glh_type *glh_constructed_type(const glh_uses *uses, int64_t *offset)
{
    struct glh_function *function = uses->function;
    const struct glh_type *best = NULL;
    struct glh_copy copy;
    GLH_EACH (struct glh_holder, holder, function->holders)
        if (!holder->is_address && glh_uses_find(uses, holder->value, &copy) && !copy.is_merged &&
            !g_strcmp0(dwarf_diename(&holder->binding->variable), "this"))
            offer_class(function->binary, &holder->scope->function->die, copy.offset, &best,
                        offset);
    for (uint32_t node = 1; node < function->flow->graph->nodes->len; node++)
        if (glh_uses_argument(uses, node, &copy) == 0 && !copy.is_merged)
            offer_class(function->binary,
                        glh_callee_die(function->binary, glh_function_step(function, node)),
                        copy.offset, &best, offset);
    return best;
}

bool glh_keeps_cursor(const glh_uses *uses, int64_t offset)
{
    struct glh_copy copy;
    GLH_EACH (struct glh_store, store, uses->function->stores)
        if (!glh_is_frame_address(uses->function, store->address) &&
            glh_uses_find(uses, store->value, &copy) && offset != GLH_INEXACT &&
            (copy.offset == GLH_INEXACT || copy.offset > offset))
            return true;
    return false;
}

bool glh_is_freed_in(const glh_uses *uses, const struct glh_scope *scope)
{
    struct glh_function *function = uses->function;
    for (uint32_t node = 1; node < function->flow->graph->nodes->len; node++) {
        const struct glh_step *step = glh_function_step(function, node);
        if (glh_uses_argument(uses, node, NULL) != 0)
            continue;
        g_autofree char *callee = g_ascii_strdown(glh_callee_symbol(function->binary, step), -1);
        if ((strstr(callee, "free") || g_str_has_prefix(callee, "_zd") ||
             !strcmp(callee, "munmap")) &&
            glh_scope_line(function->binary, step->address, scope->function))
            return true;
    }
    return false;
}
