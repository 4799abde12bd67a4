/* Pairs the objects of two builds. Each pass groups those still single by what an edit tends to
 * keep, and the later passes ask for less of it. */
#include <string.h>

#include "report/analysis/compare/diff.h"

enum { MOST_ALIGNED_PAIRS = 4 << 20 };

typedef char *identity(const glh_object *object);

static const char *file_name_of(const glh_object *object)
{
    const char *file = object->site && object->site->file ? object->site->file : "";
    return strrchr(file, '/') ? strrchr(file, '/') + 1 : file;
}

static const char *function_of(const glh_object *object)
{
    return object->site && object->site->function ? object->site->function : "";
}

/* A name that only says where holds a line number, but is all that an object with no site has. */
static const char *lasting_name_of(const glh_object *object)
{
    return object->is_named || !*function_of(object) ? object->name : "";
}

static char *by_everything(const glh_object *object)
{
    return g_strdup_printf("%d\n%s\n%s\n%s", object->kind, lasting_name_of(object),
                           file_name_of(object), function_of(object));
}

/* Its function was renamed, or it moved to another. */
static char *by_name(const glh_object *object)
{
    return object->is_named ? g_strdup_printf("%s\n%s", object->name, file_name_of(object)) : NULL;
}

static char *by_name_alone(const glh_object *object)
{
    return object->is_named && object->kind != GLH_OBJECT_STACK ? g_strdup(object->name) : NULL;
}

/* Its variable was renamed, or optimised away. */
static char *by_function_and_type(const glh_object *object)
{
    if (!object->heap.allocations || !*function_of(object))
        return NULL;
    return g_strdup_printf("%d\n%s\n%s\n%s", object->kind, file_name_of(object),
                           function_of(object), object->type ? object->type->name : "");
}

struct group {
    GPtrArray *old, *new;
};

static void free_group(void *data)
{
    struct group *group = data;
    g_ptr_array_unref(group->old);
    g_ptr_array_unref(group->new);
    g_free(group);
}

static void add_to_group(GHashTable *groups, char *key, const glh_object *object, bool is_old)
{
    if (!key)
        return;
    struct group *group = g_hash_table_lookup(groups, key);
    if (group) {
        g_free(key);
    } else {
        group = g_new(struct group, 1);
        *group = (struct group){g_ptr_array_new(), g_ptr_array_new()};
        g_hash_table_insert(groups, key, group);
    }
    g_ptr_array_add(is_old ? group->old : group->new, (void *)object);
}

static int by_place(const void *one, const void *other)
{
    const glh_object *a = *(glh_object *const *)one, *b = *(glh_object *const *)other;
    if (a->site && b->site && a->site->line != b->site->line)
        return a->site->line < b->site->line ? -1 : 1;
    if (a->site && b->site && a->site->column != b->site->column)
        return a->site->column < b->site->column ? -1 : 1;
    return strcmp(a->key, b->key);
}

static uint32_t similarity(const glh_object *a, const glh_object *b)
{
    bool same_type = a->type && b->type && strcmp(a->type->name, b->type->name) == 0;
    bool same_column = a->site && b->site && a->site->column == b->site->column;
    return 1 + 4 * same_type + 2 * same_column + 2 * (a->heap.allocations == b->heap.allocations) +
           3 * (a->heap.largest_block == b->heap.largest_block) + (strcmp(a->key, b->key) == 0);
}

struct matching {
    const glh_object **partners; /* of the old objects */
    bool *taken;                 /* of the new */
};

static void pair(const struct matching *matching, const glh_object *old, const glh_object *new)
{
    matching->partners[old->index] = new;
    matching->taken[new->index] = true;
}

/* Lines move but keep their order, so this is the alignment of two sequences. */
static void align(const struct matching *matching, const GPtrArray *old, const GPtrArray *new)
{
    size_t row = new->len + 1;
    g_autofree uint32_t *best = g_new0(uint32_t, (old->len + 1) * row);
    for (size_t i = old->len; i--;)
        for (size_t j = new->len; j--;) {
            uint32_t paired =
                best[(i + 1) * row + j + 1] + similarity(old->pdata[i], new->pdata[j]);
            best[i * row + j] = MAX(paired, MAX(best[(i + 1) * row + j], best[i * row + j + 1]));
        }
    for (size_t i = 0, j = 0; i < old->len && j < new->len;) {
        if (best[i * row + j] ==
            best[(i + 1) * row + j + 1] + similarity(old->pdata[i], new->pdata[j]))
            pair(matching, old->pdata[i++], new->pdata[j++]);
        else if (best[i * row + j] == best[(i + 1) * row + j])
            i++;
        else
            j++;
    }
}

static void pair_group(const struct matching *matching, const struct group *group,
                       bool only_if_unique)
{
    if (only_if_unique && (group->old->len != 1 || group->new->len != 1))
        return;
    g_ptr_array_sort(group->old, by_place);
    g_ptr_array_sort(group->new, by_place);
    if ((uint64_t)group->old->len * group->new->len <= MOST_ALIGNED_PAIRS)
        align(matching, group->old, group->new);
    else
        for (guint i = 0; i < MIN(group->old->len, group->new->len); i++)
            pair(matching, group->old->pdata[i], group->new->pdata[i]);
}

const glh_object **glh_match_objects(const glh_profile *old, const glh_profile *new)
{
    static identity *const passes[] = {by_everything, by_name, by_name_alone, by_function_and_type};
    g_autofree bool *taken = g_new0(bool, new->objects->len);
    const struct matching matching = {g_new0(const glh_object *, old->objects->len), taken};
    for (size_t pass = 0; pass < G_N_ELEMENTS(passes); pass++) {
        g_autoptr(GHashTable) groups =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_group);
        GLH_EACH_POINTER (const glh_object, object, old->objects)
            if (!matching.partners[object->index])
                add_to_group(groups, passes[pass](object), object, true);
        GLH_EACH_POINTER (const glh_object, object, new->objects)
            if (!taken[object->index])
                add_to_group(groups, passes[pass](object), object, false);
        GHashTableIter each;
        g_hash_table_iter_init(&each, groups);
        for (void *group; g_hash_table_iter_next(&each, NULL, &group);)
            pair_group(&matching, group, pass > 0);
    }
    return matching.partners;
}
