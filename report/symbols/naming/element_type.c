#include "report/symbols/naming/element_type.h"

#include <string.h>

#include "report/symbols/binary/compatible.h"
#include "report/symbols/dwarf/type_reader.h"
#include "report/symbols/naming/observation.h"

enum { MAX_TYPES_TRIED = 24, FEWEST_AGAINST = 3, AGAINST_ONE_IN = 10 };

struct object {
    const GPtrArray *candidates, *samples;
    GArray *observations;
    size_t examined;
};

/* A type that the blocks may have, its offset in them, and the samples for and against it. */
struct fit {
    const struct glh_type *type;
    int64_t first;
    bool is_header; /* a block holds one, and other data after it */
    size_t support, against, derived, placed, misplaced;
};

static bool is_compatible(const struct glh_type *seen, const struct glh_type *type)
{
    return glh_types_compatible(seen, type) || (type->member_count && glh_type_extends(seen, type));
}

/* The commonest start of the type in a block, by majority vote. */
static int64_t usual_start(const struct object *object, const struct fit *fit)
{
    int64_t leader = fit->first, bytes = (int64_t)fit->type->bytes;
    size_t lead = 0;
    GLH_EACH (struct glh_observation, observation, object->observations) {
        if (observation->start < 0 || !is_compatible(observation->type, fit->type))
            continue;
        int64_t start = observation->start;
        if (fit->first >= 0 && start >= fit->first && !fit->is_header)
            start = fit->first + (start - fit->first) % bytes;
        else if (!fit->is_header && observation->block_bytes >= (uint64_t)start % bytes + 2 * bytes)
            start %= bytes;
        leader = lead ? leader : start;
        lead += start == leader ? 1 : -1;
    }
    return leader;
}

/* Blocks that are no whole number of elements, and in which only the first is ever seen. */
static bool has_payload(const struct object *object, const struct fit *fit)
{
    enum { ALIGNED_TO = 64 };
    uint64_t bytes = fit->type->bytes, first = MAX(fit->first, 0);
    bool is_ragged = false;
    GLH_EACH (struct glh_observation, observation, object->observations)
        if (observation->start >= (int64_t)(first + bytes) &&
            is_compatible(observation->type, fit->type))
            return false;
    GLH_EACH_POINTER (struct glh_sample, sample, object->samples)
        is_ragged |= (sample->block_bytes - first) % bytes && sample->block_bytes % ALIGNED_TO;
    return is_ragged;
}

static void count_observation(const struct glh_observation *observation, struct fit *fit)
{
    const struct glh_type *seen = observation->type, *type = fit->type;
    int64_t offset = observation->start - fit->first, bytes = (int64_t)type->bytes;
    bool is_placed = observation->start >= 0 && fit->first >= 0;
    if (is_placed && offset >= 0 && !fit->is_header)
        offset %= bytes;
    if (is_compatible(seen, type)) {
        fit->support++;
        fit->placed += is_placed && !offset;
        fit->misplaced += is_placed && offset;
    } else if (is_placed && offset >= 0 && glh_type_has_at(type, offset, seen)) {
        fit->support++;
    } else if (!type->member_count) { /* an array of numbers may be read as short vectors of them */
        fit->against += !glh_type_has_at(seen, 0, type) && !(is_placed && offset < 0);
    } else if (seen->member_count) {
        bool is_beside = is_placed && (offset < 0 || offset >= bytes);
        fit->against += !is_beside && !glh_type_extends(type, seen) &&
                        (is_placed || seen->bytes >= type->bytes);
    }
}

static struct fit fit_as(const struct object *object, const struct glh_type *type, int64_t first)
{
    struct fit fit = {type, first};
    GLH_EACH (struct glh_observation, observation, object->observations)
        fit.derived += type->member_count && observation->type->bytes > type->bytes &&
                       glh_type_extends(observation->type, type);
    fit.is_header = type->is_open_ended || fit.derived;
    if (type->member_count || first < 0)
        fit.first = usual_start(object, &fit);
    fit.is_header |= type->member_count && has_payload(object, &fit);
    GLH_EACH (struct glh_observation, observation, object->observations)
        count_observation(observation, &fit);
    return fit;
}

static bool is_disputed(size_t against, size_t in_favour)
{
    return against >= FEWEST_AGAINST && against * AGAINST_ONE_IN > against + in_favour;
}

static bool fits_blocks(const struct object *object, const struct fit *fit)
{
    GLH_EACH_POINTER (struct glh_sample, sample, object->samples)
        if (sample->block_bytes < MAX(fit->first, 0) + fit->type->bytes &&
            fit->type->kind != GLH_TYPE_UNION)
            return false;
    return true;
}

static bool is_better(const struct fit *a, const struct fit *b)
{
    if (!b->type || a->support != b->support)
        return !b->type || a->support > b->support;
    return a->derived != b->derived ? a->derived < b->derived : a->type->bytes > b->type->bytes;
}

/* The type that most observations agree with; if one was declared, only a more derived one. */
static struct fit best_seen(const struct object *object, const struct glh_type *declared)
{
    g_autoptr(GPtrArray) tried = g_ptr_array_new();
    struct fit best = {0};
    GLH_EACH (struct glh_observation, observation, object->observations) {
        const struct glh_type *type = observation->type;
        if (tried->len == MAX_TYPES_TRIED || g_ptr_array_find(tried, type, NULL) ||
            (declared && (type->kind == GLH_TYPE_UNION || !glh_type_extends(type, declared))))
            continue;
        g_ptr_array_add(tried, (void *)type);
        struct fit fit = fit_as(object, type, -1);
        if (fit.against * AGAINST_ONE_IN <= fit.support &&
            2 * fit.support > object->observations->len && fits_blocks(object, &fit) &&
            is_better(&fit, &best))
            best = fit;
    }
    return best;
}

static struct fit weigh(const struct object *object, const struct glh_route *declared)
{
    const struct glh_type *type = declared ? declared->type : NULL;
    if (!type || !type->bytes || glh_type_is_byte(type)) {
        struct fit seen = best_seen(object, NULL);
        /* Bytes stay bytes unless many samples came through wider pointers. */
        bool is_plain = type && (seen.type ? 4 * seen.placed : 2 * object->observations->len) <=
                                    object->examined;
        return is_plain ? (struct fit){type, declared->first_element} : seen;
    }
    struct fit fit = fit_as(object, type, declared->first_element);
    struct fit refined = fit.derived ? best_seen(object, type) : (struct fit){0};
    if (refined.type && !refined.against && !refined.is_header)
        return refined;
    return is_disputed(fit.against, fit.support) ? (struct fit){0} : fit;
}

/* A container's blocks are of several kinds. Its nodes or elements count, not its tables. */
static bool is_table(const struct glh_route *route)
{
    return route->type->kind == GLH_TYPE_POINTER;
}

/* NULL if none declares a type. Those with most bytes come first. */
static const struct glh_route *declared_route(const struct object *object)
{
    const struct glh_route *best = NULL;
    GLH_EACH_POINTER (struct glh_candidate, candidate, object->candidates) {
        const struct glh_route *route = &candidate->route;
        if (route->type && !route->is_chunk &&
            (!best || (best->is_in_container && is_table(best) && !is_table(route))))
            best = route;
    }
    return best;
}

/* Whether the blocks that the program gave one name are declared with different types. */
static bool has_other_types(const struct object *object, const struct glh_route *declared)
{
    GLH_EACH_POINTER (struct glh_candidate, candidate, object->candidates)
        if (candidate->route.type && !candidate->route.is_in_container &&
            !declared->is_in_container && !is_compatible(candidate->route.type, declared->type) &&
            !is_compatible(declared->type, candidate->route.type))
            return true;
    return false;
}

/* `new[]` puts the length before elements that have a destructor, and asks for no other spare
 * bytes. */
static void skip_array_length(struct glh_candidate *candidate)
{
    struct glh_route *route = &candidate->route;
    if (route->is_array_new && route->type && route->type->bytes && !route->first_element)
        route->first_element = (int64_t)(candidate->largest_block % route->type->bytes);
}

/* Where code aligns a block by hand, its elements start at an offset that depends on its address.
 * That is known if it is the same for nearly all the samples. */
static void skip_alignment(const struct glh_heap_object *object, struct glh_candidate *candidate)
{
    enum { OTHERS_ONE_IN = 20 };
    struct glh_route *route = &candidate->route;
    const struct glh_rounding *rounding = &route->rounding;
    if (!rounding->alignment || route->first_element >= 0 || route->is_chunk)
        return;
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    size_t all = 0, most = 0;
    int64_t commonest = -1;
    GLH_EACH_POINTER (struct glh_sample, sample, object->samples) {
        if (sample->recovery != GLH_ADDRESS_EXACT ||
            g_hash_table_lookup(object->by_owner, GUINT_TO_POINTER(sample->owner)) != candidate)
            continue;
        uint64_t block = sample->address - sample->offset;
        uint64_t first =
            ((block + rounding->before) & -rounding->alignment) + rounding->after - block;
        size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, GSIZE_TO_POINTER(first))) + 1;
        g_hash_table_insert(counts, GSIZE_TO_POINTER(first), GSIZE_TO_POINTER(count));
        commonest = count > most ? (int64_t)first : commonest;
        most = MAX(most, count);
        all++;
    }
    if ((all - most) * OTHERS_ONE_IN <= all)
        route->first_element = MAX(commonest, -1);
}

/* A library's node is named for what the program keeps in it. */
static const struct glh_type *named_for_payload(glh_symbolizer *symbolizer,
                                                const struct glh_type *type)
{
    static const char *const nodes[][2] = {
        {"std::_Sp_counted_ptr_inplace<", "shared"}, {"std::__shared_ptr_emplace<", "shared"},
        {"std::_Rb_tree_node<", "tree node"},        {"std::__tree_node<", "tree node"},
        {"std::__detail::_Hash_node<", "hash node"}, {"std::__hash_node<", "hash node"},
        {"std::_List_node<", "list node"},           {"std::_Fwd_list_node<", "list node"},
        {"std::__list_node<", "list node"}};
    for (size_t i = 0; type && type->member_count && i < G_N_ELEMENTS(nodes); i++) {
        if (!g_str_has_prefix(type->name, nodes[i][0]))
            continue;
        const char *start = type->name + strlen(nodes[i][0]), *end = start;
        for (int depth = 0; *end && (depth || !strchr(",>", *end)); end++)
            depth += (*end == '<' || *end == '(') - (*end == '>' || *end == ')');
        struct glh_type draft = *type;
        draft.name =
            glh_intern("%.*s (%s)", (int)(end - start) - (end[-1] == ' '), start, nodes[i][1]);
        return glh_type_intern(symbolizer, &draft);
    }
    return type;
}

static void apply(glh_symbols *symbols, const struct object *object, const struct fit *verdict,
                  bool is_container)
{
    GLH_EACH_POINTER (struct glh_candidate, candidate, object->candidates) {
        struct glh_allocation *allocation = &candidate->allocation;
        const struct glh_route *route = &candidate->route;
        if (!verdict->type || (is_container && route->type != verdict->type) ||
            is_disputed(verdict->misplaced, verdict->placed))
            allocation->first_element = -1;
        else if (verdict->placed || !route->type || route->is_chunk)
            allocation->first_element = verdict->first;
        else
            allocation->first_element = route->first_element;
        allocation->type = named_for_payload(symbols->symbolizer, verdict->type);
        allocation->is_header = verdict->is_header;
    }
}

void glh_type_object(glh_symbols *symbols, const struct glh_heap_object *heap_object)
{
    struct object object = {heap_object->candidates, heap_object->samples};
    bool is_chunk = false;
    GLH_EACH_POINTER (struct glh_candidate, candidate, object.candidates) {
        skip_array_length(candidate);
        skip_alignment(heap_object, candidate);
        is_chunk |= candidate->route.is_chunk;
    }
    const struct glh_route *declared = declared_route(&object);
    bool is_container = declared && declared->is_in_container && !glh_type_is_byte(declared->type);
    struct fit verdict = {is_container ? declared->type : NULL};
    if (is_container && declared->first_element >= 0) {
        apply(symbols, &object, &verdict, true);
        return;
    }
    struct glh_observations seen = glh_observe(symbols, object.samples);
    g_autoptr(GArray) observations = object.observations = seen.all;
    object.examined = seen.examined;
    if (is_container)
        verdict = fit_as(&object, declared->type, -1);
    else if (!declared || !has_other_types(&object, declared))
        verdict = weigh(&object, declared);
    bool is_typed = declared && !declared->type->member_count && !glh_type_is_byte(declared->type);
    const struct glh_type *pool =
        is_chunk || (!is_typed && (!verdict.type || glh_type_is_byte(verdict.type)))
            ? glh_pool_type(symbols->symbolizer, observations, is_chunk,
                            verdict.type && !is_disputed(verdict.misplaced, verdict.placed))
            : NULL;
    if (!pool && !is_container && declared && declared->is_in_container)
        verdict = (struct fit){declared->type, declared->first_element};
    apply(symbols, &object, pool ? &(struct fit){pool, -1, .placed = 1} : &verdict, is_container);
    GLH_EACH_POINTER (struct glh_candidate, candidate, object.candidates)
        candidate->allocation.is_pool = pool;
}
