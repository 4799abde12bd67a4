#include "report/symbols/naming/owners.h"

#include <inttypes.h>
#include <string.h>

#include "report/symbols/binary/compatible.h"
#include "report/symbols/naming/element_type.h"
#include "report/symbols/naming/object_name.h"
#include "report/symbols/naming/stops.h"

enum { MOST_CALLERS_COUNTED = 8 };

struct namer {
    glh_symbols *symbols;
    GPtrArray *candidates;
    GHashTable *by_owner;
    GHashTable *by_frame; /* the outermost that their walk read: it stands for those inside too */
    GHashTable *callers;  /* of each return address; made on first use */
    const struct glh_frame *frames[GLH_MAX_DEPTH]; /* of the current owner */
};

static void note_caller(GHashTable *callers, uint64_t address, uint64_t caller)
{
    GPtrArray *known = g_hash_table_lookup(callers, GSIZE_TO_POINTER(address));
    if (!known) {
        known = g_ptr_array_new();
        g_hash_table_insert(callers, GSIZE_TO_POINTER(address), known);
    }
    if (known->len < MOST_CALLERS_COUNTED &&
        !g_ptr_array_find(known, GSIZE_TO_POINTER(caller), NULL))
        g_ptr_array_add(known, GSIZE_TO_POINTER(caller));
}

static size_t count_callers(size_t index, void *data)
{
    struct namer *namer = data;
    if (!namer->callers) {
        const glh_recording *recording = namer->symbols->recording;
        namer->callers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
        GLH_EACH (struct glh_owner, owner, recording->owners) {
            const struct glh_frame *frames[GLH_MAX_DEPTH];
            for (size_t i = glh_recording_stack(recording, owner->stack, frames); i-- > 1;)
                note_caller(namer->callers, frames[i - 1]->address, frames[i]->address);
        }
    }
    GPtrArray *known =
        g_hash_table_lookup(namer->callers, GSIZE_TO_POINTER(namer->frames[index]->address));
    return known ? known->len : 0;
}

/* glheap_declare returns nothing to follow. */
static void name_as_declared(struct glh_candidate *candidate, const struct glh_owner *owner,
                             const char *name)
{
    const struct glh_stop *stop = glh_route_first_stop(&candidate->route);
    candidate->allocation = (struct glh_allocation){
        glh_intern("named %s", name), g_intern_string(name), true,
        stop ? stop->site : candidate->route.site,
        .naming = {GLH_CERTAIN, g_intern_static_string("the program names it through glheap.h")}};
    g_array_set_size(candidate->route.stops, 0);
    g_array_set_size(candidate->route.locals, 0);
    if (owner->origin == GLH_FROM_POOL)
        candidate->route.type = NULL;
}

static struct glh_candidate *candidate_of(struct namer *namer, const struct glh_owner *owner)
{
    const glh_recording *recording = namer->symbols->recording;
    const char *name = glh_recording_string(recording, owner->name);
    struct glh_binary_address calls[GLH_MAX_DEPTH];
    struct glh_block_walk walk;
    size_t depth = glh_recording_stack(recording, owner->stack, namer->frames);
    for (size_t i = 0; i < depth; i++) {
        calls[i].address = namer->frames[i]->address - 1;
        calls[i].binary =
            glh_symbols_locate(namer->symbols, namer->frames[i]->module, &calls[i].address);
    }
    glh_walk_stack(calls, depth, count_callers, namer, &walk);
    void *frame = GUINT_TO_POINTER(walk.calls_read ? namer->frames[walk.calls_read - 1]->id : 0);
    struct glh_candidate *candidate = name ? NULL : g_hash_table_lookup(namer->by_frame, frame);
    if (candidate)
        return candidate;
    candidate = g_new0(struct glh_candidate, 1);
    g_ptr_array_add(namer->candidates, candidate);
    glh_route_init(&candidate->route, &walk);
    if (name)
        name_as_declared(candidate, owner, name);
    else
        g_hash_table_insert(namer->by_frame, frame, candidate);
    return candidate;
}

static const char *site_key(const struct glh_location *site)
{
    if (!site)
        return "";
    if (site->file && site->line)
        return glh_intern("%s:%u:%u %s", site->file, site->line, site->column, site->function);
    g_autofree char *module = g_path_get_basename(site->module);
    return glh_intern("%s+%" PRIx64, module, site->address);
}

/* Text alone is no proof that the block goes to a pointer whose type it is too small for. */
static bool is_too_small(const struct glh_candidate *candidate)
{
    const struct glh_type *type = candidate->route.type;
    return !(candidate->stop->evidence & GLH_BY_CODE) && type && type->kind == GLH_TYPE_STRUCT &&
           !candidate->route.is_in_container && candidate->largest_block &&
           candidate->largest_block < type->bytes;
}

static const struct glh_type *own_type(const struct glh_candidate *candidate)
{
    const struct glh_type *type = candidate->route.type;
    return candidate->stop && type && !candidate->route.is_in_container ? type : NULL;
}

/* An untyped pointer, or one to a base class, is one object for each type that it gets. */
static void make_keys(const GPtrArray *candidates)
{
    g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL),
                          mixed = g_hash_table_new(NULL, NULL);
    GLH_EACH_POINTER (struct glh_candidate, candidate, candidates) {
        if (candidate->stop && is_too_small(candidate)) {
            candidate->stop = NULL;
            candidate->route.type = NULL;
        }
        const struct glh_type *type = own_type(candidate);
        const struct glh_type *known =
            type ? g_hash_table_lookup(types, candidate->stop->key) : NULL;
        if (known && !glh_types_compatible(known, type))
            g_hash_table_add(mixed, (char *)candidate->stop->key);
        else if (type)
            g_hash_table_insert(types, (char *)candidate->stop->key, (void *)type);
    }
    GLH_EACH_POINTER (struct glh_candidate, candidate, candidates) {
        const struct glh_stop *stop = candidate->stop;
        if (candidate->allocation.key)
            continue;
        if (!stop)
            candidate->allocation.key =
                glh_intern("%s %s", site_key(candidate->route.site), candidate->route.neutral_name);
        else if (own_type(candidate) &&
                 (stop->is_untyped || g_hash_table_contains(mixed, stop->key)))
            candidate->allocation.key =
                glh_intern("%s as %s", stop->key, own_type(candidate)->name);
        else
            candidate->allocation.key = stop->key;
    }
}

static GHashTable *keys_by_local(const GPtrArray *candidates)
{
    GHashTable *keys = g_hash_table_new(NULL, NULL);
    GLH_EACH_POINTER (struct glh_candidate, candidate, candidates)
        GLH_EACH (struct glh_stop, local, candidate->route.locals) {
            void *key = (char *)candidate->allocation.key;
            bool is_shared = g_hash_table_contains(keys, local->key) &&
                             g_hash_table_lookup(keys, local->key) != key;
            g_hash_table_insert(keys, (char *)local->key, is_shared ? NULL : key);
        }
    return keys;
}

static int most_bytes_first(const void *left, const void *right)
{
    const struct glh_candidate *a = *(struct glh_candidate *const *)left,
                               *b = *(struct glh_candidate *const *)right;
    return GLH_ORDER(b->bytes, a->bytes);
}

static void free_object(void *pointer)
{
    struct glh_heap_object *object = pointer;
    g_ptr_array_unref(object->candidates);
    g_ptr_array_unref(object->samples);
    g_free(object);
}

static GPtrArray *group_by_key(const struct namer *namer)
{
    GPtrArray *objects = g_ptr_array_new_with_free_func(free_object);
    g_autoptr(GHashTable) by_key = g_hash_table_new(NULL, NULL);
    g_ptr_array_sort(namer->candidates, most_bytes_first);
    GLH_EACH_POINTER (struct glh_candidate, candidate, namer->candidates) {
        struct glh_heap_object *object = g_hash_table_lookup(by_key, candidate->allocation.key);
        if (!object) {
            object = g_new(struct glh_heap_object, 1);
            *object =
                (struct glh_heap_object){g_ptr_array_new(), g_ptr_array_new(), namer->by_owner};
            g_ptr_array_add(objects, object);
            g_hash_table_insert(by_key, (void *)candidate->allocation.key, object);
        }
        g_ptr_array_add(object->candidates, candidate);
    }
    GLH_EACH (struct glh_sample, sample, namer->symbols->recording->samples) {
        const struct glh_candidate *candidate =
            g_hash_table_lookup(namer->by_owner, GUINT_TO_POINTER(sample->owner));
        struct glh_heap_object *object =
            candidate && sample->target == GLH_TARGET_BLOCK
                ? g_hash_table_lookup(by_key, candidate->allocation.key)
                : NULL;
        if (object)
            g_ptr_array_add(object->samples, sample);
    }
    return objects;
}

static void free_candidate(void *pointer)
{
    glh_route_clear(&((struct glh_candidate *)pointer)->route);
    g_free(pointer);
}

static void find_candidates(struct namer *namer)
{
    const glh_recording *recording = namer->symbols->recording;
    GLH_EACH (struct glh_owner, owner, recording->owners)
        g_hash_table_insert(namer->by_owner, GUINT_TO_POINTER(owner->id),
                            candidate_of(namer, owner));
    GLH_EACH (struct glh_owner_counters, counters, recording->counters) {
        struct glh_candidate *candidate =
            g_hash_table_lookup(namer->by_owner, GUINT_TO_POINTER(counters->owner));
        if (!candidate)
            continue;
        candidate->bytes += counters->bytes;
        candidate->largest_block = MAX(candidate->largest_block, counters->largest_block);
    }
    g_clear_pointer(&namer->callers, g_hash_table_unref);
}

GHashTable *glh_name_owners(glh_symbols *symbols)
{
    g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(free_candidate);
    g_autoptr(GHashTable) by_frame = g_hash_table_new(NULL, NULL);
    struct namer namer = {symbols, candidates, g_hash_table_new(NULL, NULL), by_frame};
    find_candidates(&namer);
    glh_choose_stops(candidates);
    make_keys(candidates);
    g_autoptr(GHashTable) keys = keys_by_local(candidates);
    g_autoptr(GPtrArray) objects = group_by_key(&namer);
    GLH_EACH_POINTER (struct glh_heap_object, object, objects) {
        glh_name_object(symbols, object, keys);
        glh_type_object(symbols, object);
    }
    GHashTableIter owners;
    g_hash_table_iter_init(&owners, namer.by_owner);
    for (void *value; g_hash_table_iter_next(&owners, NULL, &value);) {
        struct glh_candidate *candidate = value;
        g_hash_table_iter_replace(
            &owners, (void *)glh_allocation_intern(symbols->symbolizer, &candidate->allocation));
    }
    return namer.by_owner;
}
