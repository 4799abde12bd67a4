#include "report/symbols/naming/stops.h"

/* The objects in which the routes reach one member. */
struct holders {
    const char *first; /* the key of one that is surely an object of its own */
    bool has_several;
    /* Local pointers may all point to one object, but two of one function are taken not to. */
    GHashTable *copy_by_function;
    GHashTable *functions_with_several;
};

struct holder {
    const struct glh_stop *object, *copy; /* either may be NULL */
};

static const struct glh_stop *stop_at(const struct glh_route *route, size_t index)
{
    return index < route->stops->len ? &g_array_index(route->stops, struct glh_stop, index) : NULL;
}

/* Two pointer members may lead to one large object, but seldom to one small container. */
static bool tells_apart(const struct glh_stop *stop, const struct glh_stop *next)
{
    return next &&
           (stop->is_in_container || stop->is_generic || next->is_embedded || next->is_variable);
}

static struct holder holder_of(const struct glh_route *route, size_t index)
{
    struct holder holder = {0};
    for (; tells_apart(stop_at(route, index), stop_at(route, index + 1)); index++) {
        const struct glh_stop *next = stop_at(route, index + 1);
        *(next->is_copy ? &holder.copy : &holder.object) = next;
    }
    return holder;
}

static void free_holders(void *pointer)
{
    struct holders *holders = pointer;
    g_hash_table_unref(holders->copy_by_function);
    g_hash_table_unref(holders->functions_with_several);
    g_free(holders);
}

static void note_holder(GHashTable *by_member, const char *member, struct holder holder)
{
    struct holders *holders = g_hash_table_lookup(by_member, member);
    if (!holders) {
        holders = g_new(struct holders, 1);
        *holders = (struct holders){NULL, false, g_hash_table_new(NULL, NULL),
                                    g_hash_table_new(NULL, NULL)};
        g_hash_table_insert(by_member, (char *)member, holders);
    }
    if (holder.object) {
        holders->first = holders->first ?: holder.object->key;
        holders->has_several |= holders->first != holder.object->key;
    }
    if (!holder.copy)
        return;
    char *function = (char *)holder.copy->site->function;
    const char *known = g_hash_table_lookup(holders->copy_by_function, function);
    if (known && known != holder.copy->key)
        g_hash_table_add(holders->functions_with_several, function);
    g_hash_table_insert(holders->copy_by_function, function, (char *)holder.copy->key);
}

static bool goes_on(GHashTable *by_member, const struct glh_route *route, size_t index)
{
    const struct glh_stop *stop = stop_at(route, index);
    if (!tells_apart(stop, stop_at(route, index + 1)))
        return false;
    const struct holders *holders = g_hash_table_lookup(by_member, stop->key);
    struct holder holder = holder_of(route, index);
    bool is_split = holders->has_several || g_hash_table_size(holders->functions_with_several);
    return stop->is_generic || (is_split && holder.object) ||
           (holder.copy &&
            g_hash_table_contains(holders->functions_with_several, holder.copy->site->function));
}

void glh_choose_stops(const GPtrArray *candidates)
{
    g_autoptr(GHashTable) by_member = g_hash_table_new_full(NULL, NULL, NULL, free_holders);
    GLH_EACH_POINTER (struct glh_candidate, candidate, candidates)
        for (size_t i = 0; i + 1 < candidate->route.stops->len; i++)
            note_holder(by_member, stop_at(&candidate->route, i)->key,
                        holder_of(&candidate->route, i));
    GLH_EACH_POINTER (struct glh_candidate, candidate, candidates) {
        size_t index = 0;
        while (stop_at(&candidate->route, index) && goes_on(by_member, &candidate->route, index))
            index++;
        const struct glh_stop *stop = stop_at(&candidate->route, index);
        candidate->stop = stop && !stop->is_nameless ? stop : NULL;
    }
}
