#include "report/symbols/naming/origin.h"

#include <string.h>

#include "report/symbols/flow/callee.h"

enum { MAX_VISITS = 200, MAX_DEPTH = 14, MOST_INPUTS = 4 };

struct search {
    const struct glh_viewpoint *from;
    struct glh_function *function;
    const struct glh_unknown *stack[MAX_DEPTH];
    size_t depth, visits;
};

/* The best of the ways to describe one address: by its name, and by its type. */
struct choice {
    struct glh_provenance named, typed;
    uint64_t name_rank, type_rank;
};

static bool describe(struct search *search, const struct glh_sum *address, int64_t offset,
                     struct glh_provenance *origin);

static bool is_inside(const struct glh_path *path, const struct glh_type *type)
{
    return path->offset >= 0 && ((uint64_t)path->offset < type->bytes || type->is_open_ended);
}

/* A pointer in a local is only a copy; where it was loaded from, or is kept, says more. */
static uint64_t name_rank(const struct glh_path *path)
{
    const struct glh_type *type = glh_path_type(path);
    bool is_copy = path->root == GLH_ROOT_LOCAL && glh_path_is_indirect(path);
    uint64_t root = !path->root ? 0 : is_copy ? 1 : 2;
    return 1 + ((root && !path->is_in_library) << 10 | root << 8 |
                (!type || is_inside(path, type)) << 7 | (root ? GLH_PATH_STEPS - path->count : 0));
}

/* `closeness`: 2 for a variable that holds the value now, 1 for one that did on the way here. */
static uint64_t type_rank(const struct glh_path *path, unsigned closeness)
{
    const struct glh_type *type = glh_path_type(path);
    if (!type || path->is_ambiguous || (type->bytes <= 1 && !type->member_count))
        return 0;
    bool fits = is_inside(path, type) || (!type->member_count && type->kind != GLH_TYPE_POINTER);
    return 1 + ((uint64_t)(closeness > 0) << 52 | (uint64_t)fits << 51 |
                (uint64_t)(fits && type->member_count) << 50 | (uint64_t)closeness << 48 |
                MIN(type->bytes, UINT32_MAX));
}

static void offer(struct choice *choice, const struct glh_provenance *origin, unsigned closeness)
{
    uint64_t by_name = name_rank(&origin->path), by_type = type_rank(&origin->path, closeness);
    /* With no variable to go by, a result's place can still be followed to the caller. */
    bool leads_on = !origin->path.root && origin->root_value && choice->name_rank &&
                    by_name == choice->name_rank && !choice->named.root_value;
    if (by_name > choice->name_rank || leads_on) {
        choice->named = *origin;
        choice->name_rank = by_name;
    }
    if (closeness && by_type > choice->type_rank) {
        choice->typed = *origin;
        choice->type_rank = by_type;
    }
}

static bool decide(const struct search *search, const struct choice *choice,
                   struct glh_provenance *origin)
{
    const struct glh_path *named = &choice->named.path, *typed = &choice->typed.path;
    if (!search->from->scope || !choice->name_rank ||
        (choice->type_rank && !named->root && !glh_path_last_member(named) &&
         !choice->named.root_value)) {
        if (choice->type_rank)
            *origin = choice->typed;
        return choice->type_rank;
    }
    *origin = choice->named;
    /* A cast tells what a void * or a pointer to a base points to. */
    const struct glh_type *type = glh_path_type(named);
    if (choice->type_rank && named->count && named->offset == typed->offset &&
        named->steps[named->count - 1].kind == GLH_POINTEE && !named->is_in_library &&
        (!type || type->bytes < glh_path_type(typed)->bytes))
        origin->path.type = typed->type;
    return true;
}

static unsigned closeness_of(const struct search *search, const struct glh_holder *holder)
{
    const struct glh_node_values *nodes = search->function->flow->nodes;
    uint32_t node = search->from->node;
    if (glh_holder_is_live(search->function, holder, node, search->from->scope))
        return 2;
    return nodes[holder->node].block == nodes[node].block ||
           glh_block_descends_from(nodes[node].block, nodes[holder->node].block);
}

static void offer_holder(struct search *search, const struct glh_holder *holder, int64_t offset,
                         struct choice *choice)
{
    struct glh_scope *scope = search->from->scope;
    struct glh_provenance origin = {.root_value = holder->value};
    bool is_own = scope && holder->scope->function == scope->function;
    bool is_in_frame = glh_is_frame_address(search->function, holder->value);
    uint64_t bytes = holder->binding->bytes;
    if (holder->is_address &&
        (offset < 0 || (bytes ? (uint64_t)offset >= bytes : is_in_frame && offset)))
        return;
    unsigned closeness = closeness_of(search, holder);
    if ((is_in_frame && closeness < 2) ||
        !glh_path_at_variable(search->function->binary, &holder->binding->variable, holder->offset,
                              &origin.path) ||
        (!holder->is_address && !glh_path_load(&origin.path)))
        return;
    origin.path.offset += offset;
    /* What lies beside a record in the frame is another variable, or an argument. */
    const struct glh_type *type =
        is_in_frame && !holder->is_address ? glh_path_type(&origin.path) : NULL;
    if (type && (origin.path.offset < 0 || (type->member_count && !is_inside(&origin.path, type)) ||
                 glh_leaves_variable(search->function, holder->value, offset)))
        return;
    if (!is_own && origin.path.root != GLH_ROOT_GLOBAL) {
        glh_path_forget_root(&origin.path);
        origin.root_value = NULL;
    } else if (!holder->is_address && origin.path.count > 1) {
        origin.root_value = NULL; /* it is a member's value */
    }
    offer(choice, &origin, closeness);
}

static void offer_holders(struct search *search, const struct glh_sum *value, int64_t constant,
                          struct choice *choice)
{
    const GArray *indexes = glh_function_holders(search->function, value);
    const struct glh_holder *previous = NULL;
    if (indexes)
        GLH_EACH (size_t, index, indexes) {
            const struct glh_holder *holder =
                &g_array_index(search->function->holders, struct glh_holder, *index);
            if (!previous || previous->binding != holder->binding ||
                previous->value != holder->value)
                offer_holder(search, holder,
                             (int64_t)((uint64_t)constant - (uint64_t)holder->value->constant),
                             choice);
            previous = holder;
        }
}

/* Code in a shared library reaches a global through a slot that the dynamic linker fills. */
static bool imported_global(glh_binary *binary, uint64_t slot, struct glh_path *path)
{
    const char *name = glh_image_import(&binary->image, slot);
    if (name)
        GLH_EACH (struct glh_symbol, symbol, binary->image.symbols)
            if (!strcmp(symbol->name, name))
                return glh_path_at_global(binary, symbol->range.start, path);
    return false;
}

static bool loaded_from(struct search *search, const struct glh_sum *address,
                        struct glh_provenance *origin)
{
    origin->root_value = NULL;
    if (!address->count &&
        imported_global(search->function->binary, address->constant, &origin->path))
        return true;
    if (!describe(search, address, 0, origin) || !glh_path_load(&origin->path))
        return false;
    if (origin->path.count == 1 && origin->path.root == GLH_ROOT_LOCAL)
        origin->root_value = NULL; /* that was the pointer's own address */
    return true;
}

/* Unoptimised code calls operator[], get() and the like on the container that it means. */
static bool element_of_argument(struct search *search, const struct glh_unknown *result,
                                Dwarf_Die *callee, struct glh_provenance *origin)
{
    glh_binary *binary = search->function->binary;
    const char *name = dwarf_diename(callee) ?: "";
    bool is_subscript = g_strv_contains(GLH_NAMES("operator[]", "at", "back", "front"), name);
    Dwarf_Die self, class, type = origin->path.type;
    struct glh_provenance owner;
    if (!(is_subscript || g_strv_contains(GLH_NAMES("operator->", "operator*", "get"), name)) ||
        !glh_die_follow(callee, DW_AT_object_pointer, &self) || !glh_die_bare_type(&self, &self) ||
        !glh_die_follow(&self, DW_AT_type, &class))
        return false;
    struct glh_goal goal = glh_goal_of(binary, &class);
    if (!describe(search, result->operands[0], 0, &owner) ||
        !glh_path_descend(&owner.path, &goal) ||
        !(is_subscript ? glh_path_index : glh_path_arrow)(&owner.path))
        return false;
    *origin = owner;
    origin->path.type = type;
    origin->path.offset = 0;
    return true;
}

static bool returned_by(struct search *search, const struct glh_unknown *result,
                        struct glh_provenance *origin)
{
    glh_binary *binary = search->function->binary;
    Dwarf_Die *callee = glh_callee_die(binary, glh_function_step(search->function, result->node));
    origin->root_value = NULL;
    if (!callee || result->tag % GLH_STEP_RESULTS ||
        !glh_path_at_variable(binary, callee, 0, &origin->path) || !glh_path_load(&origin->path))
        return false;
    if (search->from->scope && !element_of_argument(search, result, callee, origin))
        origin->root_value = result->value;
    return true;
}

/* A new object that is stored in a member or global is known by that. */
static void offer_stores(struct search *search, const struct glh_unknown *result, int64_t offset,
                         struct choice *choice)
{
    struct glh_provenance origin;
    size_t count = 0;
    GLH_EACH (struct glh_store, store, search->function->stores) {
        if (store->value != result->value ||
            (glh_is_frame_address(search->function, store->address) &&
             store->address->count == 1) ||
            !describe(search, store->address, 0, &origin) ||
            !glh_path_descend(&origin.path, &(struct glh_goal){GLH_TO_POINTER}))
            continue;
        if (count++)
            glh_path_mark_list_end(&origin.path);
        if (!glh_path_load(&origin.path))
            continue;
        origin.path.offset += offset;
        offer(choice, &origin, 1);
    }
}

/* Whether a value is an unknown moved on, or something that was reached from it. */
static bool comes_from(const struct glh_sum *value, const struct glh_unknown *start, int depth)
{
    GLH_EACH_TERM(term, value)
    {
        const struct glh_unknown *unknown = term->unknown;
        if (unknown == start)
            return true;
        if (term->times != 1 || !depth || unknown->kind == GLH_UNKNOWN_RESULT)
            continue;
        bool from_all = unknown->inputs->len > 0 && unknown->inputs->len <= MOST_INPUTS;
        for (size_t i = 0; from_all && i < unknown->inputs->len; i++) {
            const struct glh_sum *input = unknown->inputs->pdata[i];
            from_all = (!input->count && unknown->inputs->len > 1) ||
                       comes_from(input, start, depth - 1) ||
                       (unknown->kind == GLH_UNKNOWN_CARRIED && i &&
                        comes_from(input, unknown, depth - 1)) ||
                       (unknown->kind == GLH_UNKNOWN_OTHER && i > 1);
        }
        if (from_all)
            return true;
    }
    return false;
}

static bool merged_from(struct search *search, const struct glh_unknown *merge, int64_t offset,
                        struct glh_provenance *origin)
{
    enum { WALK_DEPTH = 4 };
    size_t count =
        merge->kind == GLH_UNKNOWN_OTHER ? MIN(merge->inputs->len, 2) : merge->inputs->len;
    bool found = false, agrees = true, is_moved = false;
    struct glh_provenance other;
    for (size_t i = 0;
         i < count && (search->from->scope || !found || merge->kind == GLH_UNKNOWN_CARRIED); i++) {
        const struct glh_sum *input = merge->inputs->pdata[i];
        if (glh_sum_is_zero(input) || glh_leaves_variable(search->function, input, offset))
            continue;
        if (comes_from(input, merge, WALK_DEPTH))
            is_moved |= input != merge->value && comes_from(input, merge, 0);
        else if (!describe(search, input, offset, found ? &other : origin))
            agrees = false;
        else if (found)
            agrees &= glh_paths_equal(&origin->path, &other.path);
        else
            found = true;
    }
    if (found && !agrees) {
        glh_path_forget_root(&origin->path);
        origin->path.steps[0] = (struct glh_path_step){GLH_POINTEE};
        origin->path.count = 1;
        origin->root_value = NULL;
    }
    if (found)
        origin->path.is_indexed |= is_moved;
    return found;
}

/* A function that returns a record builds it where its first argument points. */
static bool result_slot(struct search *search, const struct glh_unknown *entry,
                        struct glh_provenance *origin)
{
    struct glh_function *function = search->function;
    Dwarf_Die type;
    if (glh_function_argument(function, entry->value) || !function->scope ||
        !glh_die_bare_type(&function->scope->die, &type) || !glh_die_is_record(&type))
        return false;
    /* A small record comes back in registers, and the first argument is then a parameter. */
    const GArray *indexes = glh_function_holders(function, entry->value);
    if (indexes)
        GLH_EACH (size_t, index, indexes) {
            struct glh_holder *holder =
                &g_array_index(function->holders, struct glh_holder, *index);
            if (holder->scope == function->scope &&
                dwarf_tag(&holder->binding->variable) == DW_TAG_formal_parameter)
                return false;
        }
    origin->root_value = entry->value;
    return glh_path_at_variable(function->binary, &function->scope->die, 0, &origin->path);
}

static bool derive(struct search *search, const struct glh_unknown *unknown, int64_t offset,
                   struct glh_provenance *origin)
{
    bool found = false;
    if (unknown->kind == GLH_UNKNOWN_CHOICE || unknown->kind == GLH_UNKNOWN_CARRIED ||
        glh_is_operation(unknown, GLH_OPERATION_SELECT))
        return merged_from(search, unknown, offset, origin);
    if (unknown->kind == GLH_UNKNOWN_LOAD)
        found = loaded_from(search, unknown->operands[0], origin);
    else if (unknown->kind == GLH_UNKNOWN_RESULT)
        found = returned_by(search, unknown, origin);
    else if (unknown->kind == GLH_UNKNOWN_ENTRY)
        found = result_slot(search, unknown, origin);
    if (found)
        origin->path.offset += offset;
    return found;
}

static bool describe_unknown(struct search *search, const struct glh_unknown *unknown,
                             int64_t offset, struct glh_provenance *origin)
{
    for (size_t i = 0; i < search->depth; i++)
        if (search->stack[i] == unknown)
            return false;
    if (search->depth == MAX_DEPTH || ++search->visits > MAX_VISITS)
        return false;
    struct choice choice;
    choice.name_rank = choice.type_rank = 0;
    search->stack[search->depth++] = unknown;
    offer_holders(search, unknown->value, offset, &choice);
    if (derive(search, unknown, offset, origin))
        offer(&choice, origin, 1);
    if (unknown->kind == GLH_UNKNOWN_RESULT)
        offer_stores(search, unknown, offset, &choice);
    search->depth--;
    return decide(search, &choice, origin);
}

static bool describe(struct search *search, const struct glh_sum *address, int64_t offset,
                     struct glh_provenance *origin)
{
    int64_t constant = (int64_t)((uint64_t)address->constant + (uint64_t)offset);
    const struct glh_unknown *base = glh_sum_base(address);
    if (base)
        return describe_unknown(search, base, constant, origin);
    struct choice choice;
    choice.name_rank = choice.type_rank = 0;
    bool has_base = false;
    if (address->count)
        offer_holders(search, address, constant, &choice);
    GLH_EACH_TERM(term, address)
    {
        has_base |= term->times == 1;
        if (term->times != 1 || !describe_unknown(search, term->unknown, constant, origin))
            continue;
        origin->path.is_indexed = true;
        offer(&choice, origin, 1);
    }
    if (!has_base && glh_path_at_global(search->function->binary, constant, &origin->path)) {
        origin->path.is_indexed = address->count;
        origin->root_value = NULL;
        offer(&choice, origin, 1);
    }
    return decide(search, &choice, origin);
}

static bool reach_goal(struct glh_path *path, const struct glh_goal *goal)
{
    struct glh_path whole = *path;
    if (glh_path_descend(path, goal))
        return true;
    /* The callee sees the object as another type: a derived class, or the argument was a void *. */
    *path = whole;
    return goal->kind == GLH_TO_TYPE && !path->offset && !path->is_in_library;
}

bool glh_origin_of(const struct glh_viewpoint *from, const struct glh_sum *address,
                   const struct glh_goal *goal, struct glh_provenance *origin)
{
    struct search search = {from, from->function};
    return from->node && address && describe(&search, address, 0, origin) &&
           (!goal || reach_goal(&origin->path, goal));
}

static bool is_variable(struct glh_binding *binding, Dwarf_Die *variable)
{
    return glh_die_declaration(&binding->variable).addr == glh_die_declaration(variable).addr;
}

const struct glh_sum *glh_variable_value(const struct glh_viewpoint *from, struct glh_scope *scope,
                                         Dwarf_Die *variable)
{
    const struct glh_sum *value = NULL;
    if (!from->node)
        return NULL;
    uint64_t now = glh_function_order(from->function, from->node);
    Dwarf_Die type;
    bool is_pointer = glh_die_bare_type(variable, &type) && glh_die_is_pointer(&type);
    GLH_EACH (struct glh_holder, holder, from->function->holders)
        if (holder->scope->function == scope->function && holder->is_address != is_pointer &&
            !holder->offset && is_variable(holder->binding, variable) &&
            (!value || glh_function_order(from->function, holder->node) <= now))
            value = holder->value;
    return value;
}

bool glh_origin_of_parameter(const struct glh_viewpoint *from, struct glh_scope *callee,
                             Dwarf_Die *parameter, const struct glh_goal *goal,
                             struct glh_provenance *origin)
{
    if (glh_origin_of(from, glh_variable_value(from, callee, parameter), goal, origin) &&
        (origin->path.root || glh_path_last_member(&origin->path)))
        return true;
    origin->root_value = NULL;
    if (from->function)
        GLH_EACH (struct glh_binding, binding, glh_scope_bindings(callee->function))
            if (binding->storage == GLH_AS_ALIAS && is_variable(binding, parameter) &&
                !glh_name_is(GLH_SYSTEM_SOURCE, glh_debug_file(from->function->binary->debug,
                                                               &binding->alias, DW_AT_decl_file)) &&
                glh_path_at_variable(from->function->binary, &binding->alias, binding->slot.offset,
                                     &origin->path) &&
                origin->path.root && reach_goal(&origin->path, goal))
                return true;
    return false;
}
