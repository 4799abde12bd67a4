#include "report/symbols/naming/typed_access.h"

#include "report/symbols/flow/callee.h"
#include "report/symbols/naming/origin.h"
#include "report/symbols/naming/spelling.h"

static const struct glh_variable *variable_of(glh_binary *binary, struct glh_scope *scope,
                                              struct glh_path *path)
{
    const struct glh_path_step *member = glh_path_last_member(path);
    struct glh_variable variable = {member ? glh_path_member_key(path, member - path->steps)
                                           : glh_path_key(path),
                                    glh_path_name(path) ?: path->name, true};
    if (path->root && path->variable.addr)
        variable.declared = (struct glh_location){
            glh_debug_name(binary->debug, &scope->function->die),
            glh_debug_file(binary->debug, &path->variable, DW_AT_decl_file),
            glh_die_number(&path->variable, DW_AT_decl_line, 0), .module = binary->path};
    return glh_keep(binary->symbolizer, &variable, sizeof variable);
}

/* The pointer or container that an address comes from, in the words of the innermost function of
 * the user's that has any for it. A parameter gives way to what an inlined caller passed. */
static void find_through(struct glh_viewpoint from, const struct glh_sum *address,
                         struct glh_typed_access *access)
{
    glh_binary *binary = from.function->binary;
    from.scope = glh_scope_at(binary, glh_function_step(from.function, from.node)->address);
    for (; from.scope; from.scope = from.scope->function->parent) {
        struct glh_provenance origin;
        struct glh_path *path = &origin.path;
        if (!glh_origin_of(&from, address, NULL, &origin))
            continue;
        path->count -= path->count && path->steps[path->count - 1].kind != GLH_MEMBER;
        bool has_member = glh_path_last_member(path);
        bool is_system = glh_scope_is_system(binary, from.scope);
        if (!path->root && !has_member)
            continue;
        if (!is_system)
            access->through = variable_of(binary, from.scope, path);
        access->argument = has_member && !is_system
                               ? 0
                               : glh_function_argument(from.function, origin.root_value) + 1;
        if (!is_system &&
            (has_member || (path->root != GLH_ROOT_PARAMETER && path->root != GLH_ROOT_THIS)))
            return;
    }
}

static const char *symbol_of(const struct glh_function *function)
{
    const struct glh_step *entry = glh_function_step(function, function->flow->graph->innermost);
    return glh_callee_symbol(function->binary,
                             &(struct glh_step){.constant = (int64_t)entry->address});
}

static struct glh_viewpoint viewpoint_at(glh_binary *binary, uint64_t instruction)
{
    if (!glh_scope_at(binary, instruction))
        return (struct glh_viewpoint){0};
    glh_functions_trim(binary);
    struct glh_function *function = glh_function_at(binary, instruction);
    return (struct glh_viewpoint){function, glh_function_node(function, instruction)};
}

static const struct glh_typed_access *find(glh_binary *binary, uint64_t instruction, int argument)
{
    struct glh_viewpoint from = viewpoint_at(binary, instruction);
    if (!from.node)
        return NULL;
    const struct glh_node_values *nodes = from.function->flow->nodes;
    const struct glh_step *step = glh_function_step(from.function, from.node);
    const struct glh_sum *address =
        argument ? nodes[from.node].arguments[argument - 1] : nodes[from.node].address;
    struct glh_typed_access access = {0};
    struct glh_provenance origin;
    /* A string instruction moves its pointer on, through whatever lies there. */
    if ((argument || !step->memory.is_repeated) && glh_origin_of(&from, address, NULL, &origin) &&
        !origin.path.is_ambiguous)
        access = (struct glh_typed_access){glh_path_type(&origin.path), origin.path.offset,
                                           origin.path.is_indexed};
    access.type = access.type && access.type->bytes ? access.type : NULL;
    find_through(from, address, &access);
    if (!access.type && !access.through && !argument)
        return NULL;
    access.function = symbol_of(from.function);
    access.callee = argument ? glh_callee_symbol(binary, step) : NULL;
    return glh_keep(binary->symbolizer, &access, sizeof access);
}

const struct glh_typed_access *glh_typed_access_at(glh_binary *binary, uint64_t instruction,
                                                   int argument)
{
    GHashTable *accesses = glh_binary_cache(binary, "typed accesses", NULL);
    void *key = glh_typed_access_key(instruction, argument), *access = NULL;
    if (!g_hash_table_lookup_extended(accesses, key, NULL, &access)) {
        access = (void *)find(binary, instruction, argument);
        g_hash_table_insert(accesses, key, access);
    }
    return access;
}
