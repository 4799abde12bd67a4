#include "report/symbols/naming/summary.h"

#include <string.h>

#include "report/symbols/binary/compatible.h"
#include "report/symbols/dwarf/lines.h"
#include "report/symbols/dwarf/type_reader.h"
#include "report/symbols/flow/callee.h"
#include "report/symbols/naming/destination.h"
#include "report/symbols/naming/statement.h"

struct summariser {
    struct glh_frame_reader frame;
    glh_binary *binary;
    struct glh_summary *summary;
    const struct glh_call_level *level;
    struct glh_viewpoint from;

    /* The latest path, and the address and goal that gave it, if any did. */
    struct glh_provenance origin;
    const struct glh_call_level *placed_by;
    const struct glh_sum *address;
    struct glh_goal goal;
};

static const struct glh_goal to_pointer = {GLH_TO_POINTER}, to_container = {GLH_TO_CONTAINER};

static Dwarf_Die *function_of(const struct glh_call_level *level)
{
    return &level->scope->function->die;
}

static bool is_inlined(const struct glh_call_level *level)
{
    return level->scope->function->parent;
}

static bool leads_somewhere(const struct glh_provenance *origin)
{
    return origin->path.root || origin->root_value;
}

static bool reaches(const struct glh_path *path, const struct glh_goal *goal)
{
    struct glh_path copy = *path;
    return glh_path_descend(&copy, goal) && copy.count == path->count &&
           (goal->kind != GLH_TO_POINTER || !copy.is_in_library);
}

static void take_source_path(struct summariser *work, const struct glh_path *path,
                             struct glh_provenance *origin)
{
    origin->path = *path;
    origin->root_value =
        path->variable.addr && path->root != GLH_ROOT_GLOBAL
            ? glh_variable_value(&work->from, work->level->scope, &origin->path.variable)
            : NULL;
}

/* A pointer or reference in a local may be another name for anything. */
static bool disagree(const struct glh_path *code, const struct glh_path *source)
{
    const struct glh_path_step *ours = glh_path_last_member(code),
                               *theirs = glh_path_last_member(source);
    if (theirs)
        return ours && ours->name != theirs->name;
    Dwarf_Die variable = source->variable, type;
    bool is_of_container = source->count && source->steps[0].kind == GLH_POINTED_ELEMENT &&
                           variable.addr && glh_die_bare_type(&variable, &type) &&
                           glh_die_is_record(&type);
    return (!glh_path_is_indirect(source) || is_of_container) && !ours && code->root &&
           code->name != source->name;
}

/* Joins what the two readers found of an object. Returns false if that is nothing. */
static bool reconcile(struct summariser *work, bool by_code, const struct glh_path *source,
                      struct glh_provenance *origin, struct glh_hop *hop)
{
    hop->is_disputed = by_code && source && disagree(&origin->path, source);
    hop->evidence = (by_code ? GLH_BY_CODE : 0) | (source ? GLH_BY_SOURCE : 0);
    bool code_has_member = by_code && glh_path_last_member(&origin->path);
    bool code_leads_on = by_code && leads_somewhere(origin);
    if (source && (glh_path_last_member(source) ? !(code_has_member && code_leads_on)
                                                : !(code_has_member || code_leads_on)))
        take_source_path(work, source, origin);
    return hop->evidence && !hop->is_disputed;
}

struct wanted {
    struct summariser *work;
    const struct glh_goal *goal;
};

/* A pointer whose values are known would have been found by them. */
static bool can_receive(const struct glh_path *path, void *data)
{
    struct wanted *wanted = data;
    Dwarf_Die variable = path->variable;
    if (wanted->goal)
        return reaches(path, wanted->goal);
    return reaches(path, &to_container) ||
           (reaches(path, &to_pointer) &&
            !glh_variable_value(&wanted->work->from, wanted->work->level->scope, &variable)) ||
           (path->language->has_line_statements && !glh_die_bytes((Dwarf_Die *)&path->type));
}

/* Whether the code shows that the call's object is not a local, but another in the frame. */
static bool lies_elsewhere(const struct summariser *work, struct glh_path *local)
{
    const struct glh_type *type = glh_path_type(local);
    if (!work->address || work->placed_by || !type || !type->member_count ||
        !glh_die_bytes(&local->type) || !glh_is_frame_address(work->frame.function, work->address))
        return false;
    const struct glh_sum *start =
        glh_variable_value(&work->from, work->level->scope, &local->variable);
    return start && glh_sum_base(start) && glh_sum_base(start) == glh_sum_base(work->address) &&
           (uint64_t)work->address->constant - (uint64_t)start->constant >=
               glh_die_bytes(&local->type);
}

static bool find_declared(struct summariser *work, const struct glh_goal *goal,
                          struct glh_provenance *origin, struct glh_hop *hop)
{
    struct glh_path path;
    if (!glh_lookup_declared(work->binary, work->level, can_receive, &(struct wanted){work, goal},
                             &path) ||
        lies_elsewhere(work, &path))
        return false;
    take_source_path(work, &path, origin);
    hop->evidence = GLH_BY_DECLARATION;
    return true;
}

static bool calls_constructor(const struct glh_call_level *level)
{
    const char *class = NULL;
    return glh_base_name(level->callee, &class) == class;
}

/* The object of a call: its `this`, an argument, or with no position the result that it builds. */
static bool find_object(struct summariser *work, bool by_code, int position,
                        const struct glh_goal *goal, struct glh_provenance *origin,
                        struct glh_hop *hop)
{
    struct glh_path source;
    enum glh_source_verdict verdict =
        position == GLH_NO_POSITION
            ? glh_source_result(work->binary, work->level, (struct glh_ordinal){0}, &source)
            : glh_source_argument(work->binary, work->level, position, &source);
    bool by_source =
        verdict == GLH_STATEMENT_NAMES &&
        (goal->kind == GLH_TO_TYPE ? !reaches(&source, &to_pointer) || position != GLH_NO_POSITION
                                   : reaches(&source, goal));
    if (by_source && by_code && position == GLH_NO_POSITION && disagree(&origin->path, &source))
        by_source = false; /* the result is built in one place, and then moved */
    by_code = by_code && (leads_somewhere(origin) || glh_path_last_member(&origin->path));
    if (by_code || by_source)
        return reconcile(work, by_code, by_source ? &source : NULL, origin, hop);
    return verdict == GLH_NO_SOURCE &&
           (position == GLH_NO_POSITION || calls_constructor(work->level)) &&
           find_declared(work, goal, origin, hop);
}

/* `owner = make_unique<T>()` builds a temporary, which a later call assigns to the owner. */
static bool assigned_from(struct summariser *work, const struct glh_sum *temporary,
                          struct glh_provenance *origin)
{
    struct glh_function *function = work->frame.function;
    const struct glh_node_values *nodes = function->flow->nodes;
    for (uint32_t node = work->from.node + 1; node < nodes[work->from.node].block->end; node++) {
        const char *callee =
            glh_symbol_name(glh_callee_symbol(work->binary, glh_function_step(function, node)));
        if (nodes[node].arguments[1] == temporary &&
            g_str_equal(glh_base_name(callee, NULL), "operator="))
            return glh_origin_of(&work->from, nodes[node].arguments[0], &to_container, origin);
    }
    return false;
}

static bool container_by_code(struct summariser *work, struct glh_provenance *origin)
{
    const struct glh_call_level *levels = work->frame.call->levels;
    const struct glh_sum *argument =
        work->summary->hop_count == 1 ? glh_carried_argument(&work->frame) : NULL;
    struct glh_provenance weak = {0};
    Dwarf_Die self;
    work->goal = to_container;
    work->address = argument;
    if (glh_origin_of(&work->from, argument, &to_container, origin)) {
        if (leads_somewhere(origin))
            return true;
        weak = *origin;
    }
    for (const struct glh_call_level *inner = work->level;
         inner-- > levels && inner->role == GLH_ROLE_SYSTEM;) {
        if (!inner->scope || !glh_lookup_changed_this(inner->scope, &self))
            continue;
        const struct glh_sum *object = glh_variable_value(&work->from, inner->scope, &self);
        bool is_found =
            glh_origin_of_parameter(&work->from, inner->scope, &self, &to_container, origin);
        work->address = is_found || !work->address ? object : work->address;
        if (is_found)
            return true;
    }
    if (argument && glh_is_frame_address(work->frame.function, argument) &&
        assigned_from(work, argument, origin))
        return true;
    struct glh_destination local, store;
    const glh_uses *uses = work->frame.uses;
    bool has_local = uses && glh_find_local(&work->from, work->level->location, uses, &local) &&
                     local.origin.path.is_in_library;
    bool has_store = uses &&
                     glh_find_store(&work->from, work->level->location, uses,
                                    has_local ? &local : NULL, &store) &&
                     store.origin.path.is_in_library;
    if (!has_local && !has_store) {
        *origin = weak;
        return weak.path.binary;
    }
    *origin = has_store ? store.origin : local.origin;
    work->address = has_store ? store.address : NULL;
    work->goal = to_pointer;
    origin->path.type.addr = NULL;
    return true;
}

static bool find_container(struct summariser *work, struct glh_provenance *origin,
                           struct glh_hop *hop)
{
    const struct glh_call_level *callee = work->level - 1;
    Dwarf_Die self;
    int position = work->level == work->frame.call->levels ? work->frame.in.position
                   : callee->scope && glh_lookup_changed_this(callee->scope, &self)
                       ? GLH_THIS_POSITION
                       : GLH_NO_POSITION;
    return find_object(work, container_by_code(work, origin), position, &to_container, origin, hop);
}

static struct glh_ordinal ordinal_of(const struct summariser *work)
{
    struct glh_function *function = work->frame.function;
    struct glh_ordinal ordinal = {0};
    if (!work->from.node ||
        !glh_debug_language(work->binary->debug, function_of(work->level))->has_line_statements)
        return ordinal;
    for (uint32_t node = 1; node < function->flow->graph->nodes->len; node++) {
        const struct glh_step *step = glh_function_step(function, node);
        if (!function->flow->nodes[node].arguments[0] ||
            glh_callee_symbol(work->binary, step) != work->frame.call->symbol ||
            glh_scope_line(work->binary, step->address, work->level->scope->function) !=
                work->level->location->line)
            continue;
        ordinal.index +=
            glh_function_order(function, node) < glh_function_order(function, work->from.node);
        ordinal.count++;
    }
    return ordinal;
}

/* Whether a variable of a function that this one is inlined in holds the pointer. */
static bool is_held_outside(const struct summariser *work, bool on_every_way)
{
    struct glh_scope *own = work->level->scope->function;
    struct glh_copy copy;
    if (work->frame.uses)
        GLH_EACH (struct glh_holder, holder, work->frame.function->holders)
            if (!holder->is_address && !glh_scope_within(holder->scope, own) &&
                glh_uses_find(work->frame.uses, holder->value, &copy) &&
                !(on_every_way && copy.is_merged))
                return true;
    return false;
}

/* An inlined function has no return instruction, so this goes by its type and by what follows. */
static bool is_returned(const struct summariser *work)
{
    const glh_uses *uses = work->frame.uses;
    Dwarf_Die type;
    bool has_type = glh_die_bare_type(function_of(work->level), &type);
    if (!has_type && work->level->role == GLH_ROLE_USER) /* whatever is left in the register */
        return false;
    if (!has_type || dwarf_tag(&type) == DW_TAG_base_type)
        return uses && uses->is_returned && !is_inlined(work->level);
    if (!uses)
        return glh_die_is_void_pointer(&type);
    if (!is_inlined(work->level))
        return uses->is_returned || (uses->is_lost && glh_die_is_void_pointer(&type));
    return is_held_outside(work, false) || uses->is_returned ||
           (glh_die_is_pointer(&type) && !glh_is_freed_in(uses, work->level->scope));
}

static bool is_given_size(const struct summariser *work)
{
    struct glh_function *function = work->frame.function;
    Dwarf_Die type;
    GLH_EACH (struct glh_holder, holder, function->holders) {
        Dwarf_Die *variable = &holder->binding->variable;
        if (holder->scope != work->level->scope->function ||
            dwarf_tag(variable) != DW_TAG_formal_parameter || !glh_die_bare_type(variable, &type) ||
            dwarf_tag(&type) != DW_TAG_base_type || glh_die_bytes(&type) != sizeof(uint64_t))
            continue;
        for (size_t i = 0; i < 2; i++)
            if (function->flow->nodes[work->from.node].arguments[i] == holder->value)
                return true;
    }
    return false;
}

/* An allocator hands out memory of any type and size, whatever lists it also keeps. */
static bool is_allocator(const struct summariser *work)
{
    const struct glh_type *type = NULL;
    Dwarf_Die pointer;
    if (!work->frame.uses || !glh_die_bare_type(function_of(work->level), &pointer) ||
        !glh_die_is_pointer(&pointer))
        return false;
    type = glh_type_of(work->binary, &pointer);
    return !type || glh_type_is_byte(type) || work->level->element || is_given_size(work);
}

static bool returns_whole_blocks(const struct summariser *work)
{
    const glh_uses *uses = work->frame.uses;
    if (is_inlined(work->level))
        return is_held_outside(work, true) && !glh_keeps_cursor(uses, 2 * sizeof(max_align_t));
    return !uses->returns_others && !glh_keeps_cursor(uses, uses->returned_offset);
}

static void take_type(struct summariser *work, const struct glh_destination *found,
                      struct glh_hop *hop)
{
    if (found->type &&
        (!hop->type || glh_type_is_byte(hop->type) ||
         (found->offset == hop->offset && glh_type_extends(found->type, hop->type)))) {
        hop->type = found->type;
        hop->offset = found->offset;
    }
    int64_t offset = 0;
    const struct glh_type *class =
        work->frame.uses ? glh_constructed_type(work->frame.uses, &offset) : NULL;
    if (class && (!hop->type || glh_type_is_byte(hop->type) ||
                  (offset == hop->offset && glh_type_extends(class, hop->type)))) {
        hop->type = class;
        hop->offset = offset;
    }
}

static void take_returned_type(struct summariser *work, struct glh_hop *hop)
{
    Dwarf_Die pointer;
    const glh_uses *uses = work->frame.uses;
    if (!glh_die_bare_type(function_of(work->level), &pointer) || !glh_die_is_pointer(&pointer))
        return;
    struct glh_destination result = {.type = glh_type_element(glh_type_of(work->binary, &pointer)),
                                     .offset = is_inlined(work->level) ? hop->offset
                                               : uses                  ? uses->returned_offset
                                                                       : GLH_INEXACT};
    if (result.offset != hop->offset) /* the local was a header */
        hop->type = NULL;
    take_type(work, &result, hop);
}

static bool is_plain_local(const struct glh_path *path)
{
    return !path->count && path->root != GLH_ROOT_GLOBAL;
}

/* What the call's own line gives the result to, by the source or else by a declaration. */
static unsigned find_in_text(struct summariser *work, bool by_code, struct glh_destination *found)
{
    struct glh_path path;
    struct glh_hop hop = {0};
    enum glh_source_verdict verdict =
        glh_source_result(work->binary, work->level, ordinal_of(work), &path);
    if (verdict == GLH_STATEMENT_NAMES &&
        (reaches(&path, &to_pointer) || reaches(&path, &to_container))) {
        take_source_path(work, &path, &found->origin);
        hop.evidence = GLH_BY_SOURCE;
    } else if (verdict != GLH_NO_SOURCE || by_code ||
               !find_declared(work, NULL, &found->origin, &hop)) {
        return 0;
    }
    found->type = glh_path_pointee_type(&found->origin.path);
    found->address = NULL;
    found->offset = 0;
    found->is_certain = true;
    return hop.evidence;
}

/* The call gives a pointer: it is stored, returned or left in a local, in that order. */
static bool find_pointer(struct summariser *work, struct glh_provenance *origin,
                         struct glh_hop *hop)
{
    const glh_uses *uses = work->frame.uses;
    const struct glh_location *site = work->level->location;
    struct glh_destination local, store, text;
    bool has_local = uses && glh_find_local(&work->from, site, uses, &local);
    unsigned by_text = find_in_text(work, has_local, &text);
    unsigned local_evidence = has_local ? GLH_BY_CODE : 0, store_evidence = 0;
    if (by_text && is_plain_local(&text.origin.path)) {
        bool agrees = has_local && local.origin.path.name == text.origin.path.name;
        local = agrees ? local : text;
        local_evidence = by_text | (agrees ? GLH_BY_CODE : 0);
        has_local = true;
        by_text = 0;
    }
    if (uses && glh_find_store(&work->from, site, uses, has_local ? &local : NULL, &store))
        store_evidence = GLH_BY_CODE;
    if (by_text) {
        bool agrees = store_evidence && !disagree(&store.origin.path, &text.origin.path);
        text.offset = store_evidence ? store.offset : 0;
        store = agrees && leads_somewhere(&store.origin) ? store : text;
        store_evidence = by_text | (agrees ? GLH_BY_CODE : 0);
    }
    hop->is_returned = is_returned(work);
    if (uses && store_evidence && is_allocator(work) &&
        (hop->is_returned || uses->returns_others)) {
        hop->is_chunk = !hop->is_returned || !returns_whole_blocks(work);
        store_evidence *= hop->is_chunk;
    }
    if (!store_evidence && !hop->is_returned && uses &&
        !(has_local && local.origin.path.is_in_library) &&
        glh_find_store_by_callee(&work->from, uses, has_local ? &local : NULL, &store))
        store_evidence = GLH_BY_CODE;
    if (store_evidence)
        take_type(work, &store, hop);
    if (has_local) {
        hop->offset = hop->type || store_evidence ? hop->offset : local.offset;
        take_type(work, &local, hop);
    }
    if (hop->is_returned && !hop->is_chunk)
        take_returned_type(work, hop);
    hop->is_returned &= !store_evidence;
    hop->evidence = store_evidence ?: local_evidence;
    if (hop->evidence)
        *origin = store_evidence ? store.origin : local.origin;
    work->address = store_evidence ? store.address : NULL;
    work->goal = to_pointer;
    return hop->evidence;
}

static bool find_argument(struct summariser *work, struct glh_provenance *origin,
                          struct glh_hop *hop)
{
    const struct glh_carrier *in = &work->frame.in;
    work->address = glh_carried_argument(&work->frame);
    work->goal = in->goal;
    bool by_code = glh_origin_of(&work->from, work->address, &in->goal, origin);
    if (!(work->level == work->frame.call->levels
              ? find_object(work, by_code, in->position, &in->goal, origin, hop)
              : reconcile(work, by_code, NULL, origin, hop)))
        return work->frame.uses && !hop->is_disputed && find_pointer(work, origin, hop);
    hop->type = glh_path_pointee_type(&origin->path);
    /* A local that an allocator fills in may be stored or returned, like a result. */
    struct glh_hop onward = *hop;
    struct glh_provenance stored;
    if (work->frame.uses && is_plain_local(&origin->path)) {
        bool is_stored = find_pointer(work, &stored, &onward) && !is_plain_local(&stored.path);
        *hop = is_stored ? onward : *hop;
        *origin = is_stored ? stored : *origin;
        hop->is_returned = onward.is_returned;
    }
    return true;
}

static bool ends_alike(const struct glh_path *a, const struct glh_path *b)
{
    const struct glh_path_step *ours = glh_path_last_member(a), *theirs = glh_path_last_member(b);
    return !theirs || (ours && ours->name == theirs->name);
}

/* The same place as the inlined callee had, in the terms of this function's variables. */
static bool restate_by_code(struct summariser *work, struct glh_provenance *origin)
{
    const struct glh_path *inner = &work->origin.path;
    struct glh_destination found;
    if (glh_origin_of(&work->from, work->address, &work->goal, origin) &&
        ends_alike(&origin->path, inner) &&
        (leads_somewhere(origin) || origin->path.count > inner->count)) {
        if (inner->count && origin->path.count)
            origin->path.steps[origin->path.count - 1].is_list_end =
                inner->steps[inner->count - 1].is_list_end;
        return true;
    }
    if (!work->frame.uses ||
        !glh_find_local(&work->from, work->level->location, work->frame.uses, &found) ||
        !(found.origin.path.count || found.origin.path.is_in_library) ||
        !ends_alike(&found.origin.path, inner))
        return false;
    *origin = found.origin;
    return true;
}

static bool restate(struct summariser *work, struct glh_provenance *origin, struct glh_hop *hop)
{
    struct glh_path *inner = &work->origin.path;
    struct glh_scope *callee = work->placed_by->scope;
    bool by_code = restate_by_code(work, origin);
    int position = work->placed_by + 1 == work->level ? glh_parameter_position(callee, inner)
                                                      : GLH_NO_POSITION;
    hop->evidence = GLH_BY_CODE;
    if (position == GLH_NO_POSITION ||
        (!glh_path_is_indirect(inner) && !inner->language->has_line_statements))
        return by_code;
    struct glh_goal goal = glh_path_root_goal(inner);
    struct glh_provenance object;
    struct glh_hop second = *hop;
    bool has_object = find_object(
        work, glh_origin_of_parameter(&work->from, callee, &inner->variable, &goal, &object),
        position, &goal, &object, &second);
    if (has_object)
        glh_path_substitute(&object.path, inner);
    if (by_code && leads_somewhere(origin)) {
        hop->evidence |=
            has_object && glh_paths_equal(&object.path, &origin->path) ? second.evidence : 0;
        return true;
    }
    *hop = has_object || !by_code ? second : *hop;
    *origin = has_object ? object : *origin;
    return has_object || by_code;
}

/* With no trace of it left, what a constructor allocates and keeps is its class's only storage. */
static bool guess_only_storage(struct summariser *work, struct glh_provenance *origin,
                               struct glh_hop *hop)
{
    Dwarf_Die self;
    hop->evidence = GLH_BY_DECLARATION;
    if (!is_inlined(work->level) || !work->frame.uses ||
        !glh_is_constructor(work->binary, function_of(work->level)) ||
        glh_is_freed_in(work->frame.uses, work->level->scope) ||
        !glh_lookup_this(work->level->scope, &self) ||
        !glh_path_at_variable(work->binary, &self, 0, &origin->path) ||
        !glh_path_load(&origin->path) || !glh_path_select_only_storage(&origin->path))
        return false;
    origin->root_value = work->address = NULL;
    hop->type = glh_path_pointee_type(&origin->path);
    return true;
}

/* A class's only storage is its own business if it is a template, or one of its methods is at the
 * call. */
static void mark_internal(const struct summariser *work, struct glh_path *path)
{
    Dwarf_Die class;
    for (struct glh_path_step *step = path->steps; step < path->steps + path->count; step++)
        step->is_internal |=
            step->owning_members == 1 && !step->is_link && glh_is_in_template(step);
    for (const struct glh_call_level *level = work->frame.call->levels; level <= work->level;
         level++) {
        if (level->role != GLH_ROLE_USER ||
            !glh_debug_parent(work->binary->debug, function_of(level), &class) ||
            !glh_die_is_record(&class))
            continue;
        const char *name = glh_debug_name(work->binary->debug, &class);
        for (struct glh_path_step *step = path->steps; step < path->steps + path->count; step++)
            step->is_internal |=
                step->owning_members == 1 && step->record == name && !step->is_link;
    }
}

static bool find_place(struct summariser *work, struct glh_provenance *origin, struct glh_hop *hop)
{
    const struct glh_carrier *in = &work->frame.in;
    bool is_first = work->summary->hop_count == 1;
    bool calls_library = work->level == work->frame.call->levels
                             ? in->is_library
                             : work->level[-1].role == GLH_ROLE_SYSTEM &&
                                   !glh_name_is(GLH_ALLOCATOR, work->level->callee);
    if (work->placed_by)
        return restate(work, origin, hop);
    if (is_first && in->is_parameter && !in->is_library)
        return find_argument(work, origin, hop);
    if (calls_library && !in->has_owner && find_container(work, origin, hop))
        return true;
    /* A container's method may return an iterator or a reference, which owns nothing. */
    const char *class = NULL;
    glh_base_name(work->level->callee, &class);
    if (hop->is_disputed || (is_first && !in->is_result) ||
        (calls_library && *class && !g_str_equal(class, "std") &&
         !strstr(work->level->callee, "allocat") && !strstr(work->level->callee, "alloc::boxed::")))
        return false;
    return find_pointer(work, origin, hop) ||
           (!hop->is_returned && guess_only_storage(work, origin, hop));
}

/* Once a function is inlined, the code names the global that the source passes to it. */
static bool may_be_argument(const struct summariser *work, const struct glh_path *path)
{
    Dwarf_Die origin = *function_of(work->level), type;
    if (path->root != GLH_ROOT_GLOBAL || !is_inlined(work->level) || !work->address)
        return false;
    glh_die_follow(&origin, DW_AT_abstract_origin, &origin);
    GLH_EACH_CHILD (parameter, &origin) {
        if (dwarf_tag(&parameter) != DW_TAG_formal_parameter ||
            !glh_die_bare_type(&parameter, &type) || !glh_die_is_pointer(&type) ||
            !glh_die_bare_type(&type, &type))
            continue;
        const char *record = glh_debug_name(work->binary->debug, &type);
        for (size_t i = 0; record && i < path->count; i++)
            if (path->steps[i].record == record)
                return true;
    }
    return false;
}

/* Returns whether the functions further out can have more to say. */
static bool add_hop(struct summariser *work)
{
    struct glh_hop *hop = &work->summary->hops[work->summary->hop_count++];
    struct glh_provenance origin;
    *hop = (struct glh_hop){work->level};
    work->from = (struct glh_viewpoint){work->frame.function, work->frame.node, work->level->scope};
    if (!find_place(work, &origin, hop))
        return hop->is_returned || (work->placed_by && !hop->is_disputed) ||
               (is_inlined(work->level) && work->level[1].role == GLH_ROLE_SYSTEM &&
                work->level->element);
    mark_internal(work, &origin.path);
    hop->path = glh_keep(work->binary->symbolizer, &origin.path, sizeof origin.path);
    if (!hop->is_returned) {
        work->origin = origin;
        work->placed_by = work->level;
    }
    hop->is_by_parameter =
        origin.path.root == GLH_ROOT_PARAMETER || may_be_argument(work, &origin.path);
    return origin.path.root != GLH_ROOT_GLOBAL || hop->is_by_parameter;
}

static bool is_root_returned(const struct summariser *work)
{
    const struct glh_sum *root = work->origin.root_value;
    if (!root || root->constant || !glh_sum_base(root) || !glh_path_is_indirect(&work->origin.path))
        return false;
    g_autoptr(glh_uses) uses = glh_uses_new(work->frame.function, glh_sum_base(root), 0);
    return uses->is_returned && !uses->returned_offset;
}

/* Hands the root of the last path on to the caller, if the caller has it too. */
static void carry_root(struct summariser *work)
{
    struct glh_summary *summary = work->summary;
    struct glh_path *path = &work->origin.path;
    const struct glh_sum *root = work->origin.root_value;
    struct glh_carrier out = {
        .has_owner = true, .position = GLH_NO_POSITION, .goal = glh_path_root_goal(path)};
    bool is_in_place = path->root == GLH_ROOT_LOCAL && !glh_path_is_indirect(path);
    Dwarf_Die result;
    out.argument = root && !root->constant ? glh_function_argument(work->frame.function, root) : -1;
    if (!is_inlined(work->placed_by) && (!is_in_place || out.argument >= 0))
        out.position = glh_parameter_position(work->placed_by->scope, path);
    if (is_in_place && out.argument < 0 && glh_stored_through_argument(&work->frame) == 0 &&
        glh_die_bare_type(function_of(work->placed_by), &result) &&
        result.addr == out.goal.type.addr)
        out.argument = 0; /* the local is copied to the result */
    out.is_parameter =
        out.argument >= 0 || (out.position != GLH_NO_POSITION && glh_path_is_indirect(path));
    out.is_result = !out.is_parameter && is_root_returned(work);
    out.has_owner = work->frame.in.has_owner || out.goal.kind != GLH_TO_POINTER || path->count > 1;
    summary->extends = out.is_parameter || out.is_result;
    if (summary->extends)
        summary->out = out;
}

/* With symbols alone, a global that is no more than a pointer can be named. */
static void add_bare_hop(struct summariser *work)
{
    struct glh_hop *hop = &work->summary->hops[work->summary->hop_count++];
    struct glh_path path;
    *hop = (struct glh_hop){work->level};
    if (!work->frame.uses)
        return;
    GLH_EACH (struct glh_store, store, work->frame.function->stores)
        if (!hop->path && !store->address->count &&
            store->value == work->frame.uses->pointer->value &&
            glh_path_at_global(work->binary, store->address->constant, &path) && !path.offset) {
            hop->path = glh_keep(work->binary->symbolizer, &path, sizeof path);
            hop->evidence = GLH_BY_CODE;
        }
}

static void summarise(struct summariser *work)
{
    const struct glh_call_site *call = work->frame.call;
    const struct glh_call_level *real = &call->levels[call->level_count - 1];
    struct glh_summary *summary = work->summary;
    const glh_uses *uses = work->frame.uses;
    summary->returned_offset = uses ? uses->returned_offset : GLH_INEXACT;
    summary->allocator_offset = glh_allocator_offset(&work->frame);
    summary->rounding = uses ? glh_uses_rounding(uses) : (struct glh_rounding){0};
    summary->is_used = uses && uses->is_used;
    summary->is_lost = !work->frame.node || (uses && uses->is_lost);
    for (work->level = call->levels; work->level <= real; work->level++) {
        if (work->level->role == GLH_ROLE_BARE && !summary->hop_count)
            add_bare_hop(work);
        else if (work->level->role == GLH_ROLE_USER && !add_hop(work))
            return;
    }
    if (work->placed_by)
        carry_root(work);
    else if (real->role != GLH_ROLE_USER)
        summary->out = glh_carry_through(&work->frame);
    else
        summary->out = (struct glh_carrier){.is_result = true,
                                            .has_owner = work->frame.in.has_owner,
                                            .result = uses ? uses->result : 0,
                                            .argument = -1,
                                            .position = GLH_NO_POSITION};
}

const struct glh_summary *glh_summary_of(const struct glh_call_site *call,
                                         const struct glh_carrier *in)
{
    GHashTable *by_call =
        glh_binary_cache(call->binary, "summaries", (GDestroyNotify)g_ptr_array_unref);
    GPtrArray *known = g_hash_table_lookup(by_call, call);
    if (!known) {
        known = g_ptr_array_new();
        g_hash_table_insert(by_call, (void *)call, known);
    }
    GLH_EACH_POINTER (struct glh_summary, summary, known)
        if (glh_carriers_equal(&summary->in, in))
            return summary;
    struct summariser work = {.binary = call->binary};
    work.summary =
        glh_keep_new(call->binary->symbolizer,
                     sizeof *work.summary + call->level_count * sizeof *work.summary->hops);
    work.summary->call = call;
    work.summary->in = *in;
    glh_frame_reader_init(&work.frame, call, in);
    summarise(&work);
    glh_frame_reader_clear(&work.frame);
    g_ptr_array_add(known, work.summary);
    return work.summary;
}
