#include "report/symbols/naming/route.h"

#include <inttypes.h>
#include <string.h>

#include "report/symbols/binary/compatible.h"
#include "report/symbols/dwarf/type_reader.h"
#include "report/symbols/naming/spelling.h"

enum { MOST_OWNING_IN_CONTAINER = 4 };

struct builder {
    struct glh_route *route;
    /* What the current call carries: the way from its result, or from an argument, to the block. */
    struct glh_path carried;
    bool is_by_argument;
    int64_t offset; /* of the current call's result in the block */

    struct glh_path last; /* the whole path of the latest hop that has one */
    const struct glh_hop *last_hop;
    size_t members_seen;
    bool is_cut; /* no more stops are added */
    const char *typed_local;
};

static const char *where(const struct glh_location *site)
{
    g_autofree char *file = g_path_get_basename(site->file ?: site->module ?: "");
    if (site->file)
        return glh_intern("%s (%s:%u)", site->function, file, site->line);
    return strstr(site->function, "+0x")
               ? glh_intern("%s+0x%" PRIx64, file, site->address + 1)
               : glh_intern("%s (%s+0x%" PRIx64 ")", site->function, file, site->address + 1);
}

static void add_alias(struct glh_route *route, const char *name)
{
    if (name && !g_ptr_array_find(route->aliases, name, NULL))
        g_ptr_array_add(route->aliases, (char *)name);
}

/* Whether the steps after one lead to the next member, or to the block, through no pointer. */
static bool is_in_place(const struct glh_path *path, size_t from)
{
    for (size_t i = from; i < path->count && path->steps[i].kind != GLH_MEMBER; i++)
        if (path->steps[i].kind != GLH_ELEMENT && path->steps[i].kind != GLH_POINTED_ELEMENT)
            return false;
    return true;
}

/* Whether the way to a member is worth showing: it has no void * but just below its
 * root. */
static bool is_sure(const struct glh_path *path, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (path->steps[i].is_untyped && (i != 1 || path->steps[0].kind != GLH_POINTEE))
            return false;
    return true;
}

static struct glh_stop member_stop(const struct glh_path *path, size_t index,
                                   const struct glh_hop *hop)
{
    const struct glh_path_step *member = &path->steps[index];
    const char *general = glh_path_member_name(path, index);
    bool is_of_parameter = hop->is_by_parameter && index == glh_path_is_indirect(path);
    bool is_plain = !member->is_container && path->root;
    return (struct glh_stop){
        glh_path_member_key(path, index),
        is_plain && is_sure(path, index) ? glh_path_name(path) : general,
        general,
        hop->level->location,
        hop->evidence,
        .is_untyped = member->is_untyped,
        .is_embedded = is_in_place(path, index + 1),
        .is_generic = member->is_internal || member->is_list_end || glh_is_in_template(member) ||
                      member->is_link ||
                      (member->owning_members == 1 && is_of_parameter && !member->is_container),
        .is_nameless = member->is_internal && glh_is_in_template(member),
        .is_in_container =
            member->owning_members <= (member->is_container ? 1 : MOST_OWNING_IN_CONTAINER),
        .is_by_parameter = is_of_parameter && is_plain && path->root == GLH_ROOT_PARAMETER};
}

static bool is_scratch(const struct glh_path *path)
{
    Dwarf_Die type = path->type, bare;
    return !glh_path_last_member(path) && type.addr && !path->is_in_library &&
           glh_die_peel(&type, &bare) &&
           (glh_die_is_void_pointer(&bare) ||
            (glh_die_is_pointer(&bare) && dwarf_tag(&type) == DW_TAG_volatile_type));
}

static struct glh_stop variable_stop(const struct glh_path *path, const struct glh_hop *hop)
{
    const struct glh_location *site = hop->level->location;
    const char *name = glh_path_name(path), *key = glh_path_key(path);
    bool is_copy = path->root == GLH_ROOT_PARAMETER ||
                   (path->root == GLH_ROOT_LOCAL && glh_path_is_indirect(path));
    /* A void * says nothing of what it gets, so the blocks of two lines are not taken for one
     * object. */
    if (is_scratch(path))
        key = glh_intern("%s at %s:%u:%u", key, site->file ?: "", site->line, site->column);
    /* Each instance of a template has locals of its own. */
    return (struct glh_stop){
        path->root == GLH_ROOT_GLOBAL ? key : glh_intern("%s in %s", key, site->function),
        name,
        name,
        site,
        hop->evidence,
        .is_variable = true,
        .is_copy = is_copy};
}

static void add_member_stops(struct builder *builder, const struct glh_path *path,
                             const struct glh_hop *hop)
{
    size_t members = 0;
    for (size_t i = path->count; i--;) {
        if (path->steps[i].kind != GLH_MEMBER || ++members <= builder->members_seen)
            continue;
        /* Which object a void * deep in another points to is anyone's guess. */
        builder->is_cut |= (path->steps[i].is_untyped && members > 1 &&
                            (i > 1 || path->steps[0].kind != GLH_POINTEE));
        if (builder->is_cut)
            break;
        struct glh_stop stop = member_stop(path, i, hop);
        g_array_append_val(builder->route->stops, stop);
        add_alias(builder->route, stop.general_name);
    }
    builder->members_seen = MAX(builder->members_seen, members);
}

/* The compiler may have folded the code for a vector of int with that for one of float. */
static const struct glh_type *held_by(const struct glh_path *path, const char *const *templates)
{
    Dwarf_Die type = path->type, argument;
    const char *name = type.addr && glh_die_peel(&type, &type) ? dwarf_diename(&type) : NULL;
    g_autofree char *stem = name ? g_strndup(name, strcspn(name, "<")) : NULL;
    if (!stem || !g_strv_contains(templates, stem) || !glh_template_argument(&type, &argument))
        return NULL;
    return glh_type_element(glh_type_read(path->binary, &argument));
}

/* An outer function knows better what the block is for, unless it sees only a base of the type. */
static void add_type(struct builder *builder, const struct glh_hop *hop)
{
    struct glh_route *route = builder->route;
    const struct glh_type *type = hop->type,
                          *held = hop->path ? held_by(hop->path, GLH_NAMES("vector", "valarray"))
                                            : NULL;
    if (held && (!route->type || route->type->bytes == held->bytes)) {
        route->first_element = route->is_in_container ? route->first_element : 0;
        route->type = held;
        route->is_in_container = true;
    }
    if (!type && !route->type && hop->path)
        type = held_by(hop->path, GLH_NAMES("unique_ptr", "shared_ptr"));
    int64_t first = MAX(glh_add_offsets(builder->offset, hop->offset), -1);
    if (route->is_in_container || (!type && !hop->path))
        return;
    if (route->type && first == route->first_element &&
        (!type || glh_type_is_byte(type) ||
         (route->type->member_count && glh_type_extends(route->type, type))))
        return;
    if (type || first != route->first_element) {
        route->type = type;
        route->first_element = first;
    }
}

static void add_hop(struct builder *builder, const struct glh_hop *hop)
{
    struct glh_route *route = builder->route;
    bool is_placed = builder->last_hop && !builder->last_hop->is_returned;
    if (!builder->members_seen && (hop->type || !is_placed))
        add_type(builder, hop);
    route->site = hop->level->location;
    route->is_disputed |= hop->is_disputed;
    route->is_chunk |= hop->is_chunk && !builder->members_seen;
    if (!hop->path) {
        if (!is_placed)
            add_alias(route, where(route->site));
        return;
    }
    if (route->site->file && !is_placed)
        add_alias(route, glh_intern("%s:%u", route->site->file, route->site->line));
    struct glh_path *path = &builder->last;
    *path = *hop->path;
    if (builder->is_by_argument)
        glh_path_substitute(path, &builder->carried);
    else
        glh_path_append(path, &builder->carried, 0);
    builder->last_hop = hop;
    add_member_stops(builder, path, hop);
    add_alias(route, glh_path_name(path));
    if (hop->is_returned && hop->type && !builder->members_seen)
        builder->typed_local = path->name;
    if (path->root == GLH_ROOT_LOCAL) {
        struct glh_stop local = variable_stop(path, hop);
        g_array_append_val(route->locals, local);
    }
}

static void add_summary(struct builder *builder, const struct glh_summary *summary)
{
    struct glh_route *route = builder->route;
    const struct glh_call_site *call = summary->call;
    if (summary->rounding.alignment && !route->rounding.alignment &&
        builder->offset != GLH_INEXACT) {
        route->rounding = summary->rounding;
        route->rounding.before += builder->offset;
    }
    route->is_array_new |= g_str_has_prefix(call->symbol, "_Zna");
    for (size_t i = 0; i < call->level_count && !route->is_in_container && !summary->in.has_owner;
         i++) {
        /* Rust's library passes a new block out through an argument. */
        if (!call->levels[i].element ||
            (summary->in.is_parameter &&
             !glh_name_is(GLH_ELEMENT_ALLOCATOR, call->levels[i].location->function)))
            continue;
        route->type = call->levels[i].element;
        route->first_element = MAX(glh_add_offsets(builder->offset, summary->allocator_offset), -1);
        route->is_in_container = true;
    }
    for (size_t i = 0; i < summary->hop_count; i++)
        add_hop(builder, &summary->hops[i]);
    if (summary->extends) {
        builder->carried = builder->last;
        builder->is_by_argument = summary->out.is_parameter;
    } else if (summary->out.is_result && !summary->out.is_parameter) {
        builder->is_by_argument &= builder->carried.count > 1;
    }
    if (summary->out.is_result)
        builder->offset = glh_add_offsets(builder->offset, summary->returned_offset);
    else if (summary->hop_count)
        builder->offset = glh_add_offsets(builder->offset, summary->hops[0].offset);
}

/* Where all of a stack is libraries: the outermost call before the language's runtime. */
static const struct glh_location *site_in_libraries(const struct glh_block_walk *walk)
{
    const struct glh_location *site = NULL;
    for (size_t i = 0; i < walk->count; i++) {
        const struct glh_call_site *call = walk->summaries[i]->call;
        if (!site || !glh_is_runtime(call->binary))
            site = call->levels[call->level_count - 1].location;
    }
    return site;
}

static void add_last_variable(struct builder *builder, bool is_open)
{
    struct glh_route *route = builder->route;
    const struct glh_hop *hop = builder->last_hop;
    const struct glh_path *path = &builder->last;
    /* `*link` and `*out` are on the way to a name, and are none. */
    bool is_cursor = path->count == 1 && path->steps[0].kind == GLH_POINTEE &&
                     path->root != GLH_ROOT_GLOBAL && glh_path_pointee_type(path);
    if (!hop || builder->is_cut || is_cursor || !path->root || path->root == GLH_ROOT_THIS ||
        (hop->is_returned && !(is_open && hop->level->location == route->site)))
        return;
    struct glh_stop stop = variable_stop(path, hop);
    g_array_append_val(route->stops, stop);
}

void glh_route_init(struct glh_route *route, const struct glh_block_walk *walk)
{
    *route =
        (struct glh_route){g_array_new(false, false, sizeof(struct glh_stop)),
                           g_array_new(false, false, sizeof(struct glh_stop)), g_ptr_array_new()};
    struct builder builder = {route};
    for (size_t i = 0; i < walk->count; i++)
        add_summary(&builder, walk->summaries[i]);
    add_last_variable(&builder, walk->is_open);
    route->site = route->site ?: site_in_libraries(walk);
    route->neutral_name = !route->site ? g_intern_static_string("blocks with no call stack")
                          : builder.typed_local
                              ? glh_intern("%s from %s", builder.typed_local, where(route->site))
                              : where(route->site);
}

void glh_route_clear(struct glh_route *route)
{
    g_array_unref(route->stops);
    g_array_unref(route->locals);
    g_ptr_array_unref(route->aliases);
}

const struct glh_stop *glh_route_first_stop(const struct glh_route *route)
{
    const struct glh_stop *stop = NULL;
    for (size_t i = 0; i < route->stops->len && (!stop || stop->is_generic); i++)
        stop = &g_array_index(route->stops, struct glh_stop, i);
    return stop && !stop->is_nameless ? stop : NULL;
}

const struct glh_location *glh_allocation_site(const struct glh_binary_address *calls, size_t count)
{
    struct glh_block_walk walk;
    struct glh_route route;
    glh_walk_stack(calls, count, NULL, NULL, &walk);
    glh_route_init(&route, &walk);
    const struct glh_stop *stop = glh_route_first_stop(&route);
    const struct glh_location *site = stop ? stop->site : route.site;
    glh_route_clear(&route);
    return site;
}
