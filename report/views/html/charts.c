/* The data of the page's charts, each cut down to what a screen can show. */
#include "report/analysis/profile/heap.h"
#include "report/analysis/sim/simulation.h"
#include "report/views/common/stack_tree.h"
#include "report/views/html/private.h"

enum {
    MOST_POINTS = 2000,
    MOST_POINTS_IF_CHEAP = 200, /* under 1% of the cost */
    MOST_SERIES = 7,            /* the page has as many colours */
    MOST_SNAPSHOTS = 500,
    MOST_BARS = 256,
};

static const char *series_of(const struct glh_resolved_sample *sample)
{
    if (sample->level != GLH_LEVEL_UNKNOWN)
        return glh_level_key(sample->level);
    return sample->access & GLH_WRITE ? "write" : "read";
}

json_t *glh_html_map(const glh_object *object)
{
    g_autoptr(GPtrArray) placed = g_ptr_array_new();
    uint64_t bytes = 0;
    GLH_EACH_POINTER (struct glh_resolved_sample, sample, object->samples) {
        if (sample->offset >= 0) {
            g_ptr_array_add(placed, sample);
            bytes = MAX(bytes, MAX(sample->block_bytes, (uint64_t)sample->offset + 1));
        }
    }
    json_t *series = json_object();
    size_t shown =
        MIN(placed->len, object->costs.share < 0.01 ? MOST_POINTS_IF_CHEAP : MOST_POINTS);
    for (size_t i = 0; i < shown; i++) {
        const struct glh_resolved_sample *sample = placed->pdata[i * placed->len / shown];
        if (!json_object_get(series, series_of(sample)))
            json_object_set_new(series, series_of(sample), json_array());
        json_array_append_new(
            json_object_get(series, series_of(sample)),
            json_pack("[oo]", glh_json_count(sample->time_ns), glh_json_count(sample->offset)));
    }
    return json_pack("{so si si so}", "series", series, "shown", (int)shown, "placed", placed->len,
                     "bytes", glh_json_count(bytes));
}

/* Stacked values: a series for each of the heaviest objects, and a last one for all the rest. */
struct stack {
    const glh_object *objects[MOST_SERIES + 1];
    size_t count, length;
    int64_t *values; /* series after series */
};

/* `weights` has a branch for each object. */
static struct stack stack_new(glh_stack_tree *weights, size_t length)
{
    glh_stack_tree_sort(weights);
    const GPtrArray *heaviest = weights->root.children;
    struct stack stack = {.count = heaviest ? MIN(heaviest->len, MOST_SERIES) : 0, length};
    for (size_t i = 0; i < stack.count; i++)
        stack.objects[i] = ((struct glh_branch *)heaviest->pdata[i])->key;
    stack.values = g_new0(int64_t, (stack.count + 1) * length);
    return stack;
}

static void stack_add(struct stack *stack, const glh_object *object, size_t at, int64_t value)
{
    size_t series = 0;
    while (series < stack->count && stack->objects[series] != object)
        series++;
    stack->values[series * stack->length + at] += value;
}

/* Frees the stack. */
static json_t *stack_finish(struct stack *stack)
{
    json_t *list = json_array();
    for (size_t series = 0; series <= stack->count; series++) {
        json_auto_t *values = json_array();
        bool has_any = false;
        for (size_t at = 0; at < stack->length; at++) {
            int64_t value = MAX(stack->values[series * stack->length + at], 0);
            json_array_append_new(values, json_integer(value));
            has_any |= value > 0;
        }
        const glh_object *object = stack->objects[series];
        if (has_any)
            json_array_append_new(list, json_pack("{so so sO}", "object",
                                                  glh_html_reference(object), "name",
                                                  glh_html_text(object ? object->label : "others"),
                                                  "values", values));
    }
    g_free(stack->values);
    return list;
}

/* The highest of each stretch, so that no spike is lost. */
static GPtrArray *fewer_snapshots(const GArray *snapshots)
{
    GPtrArray *kept = g_ptr_array_new();
    guint stretch = (snapshots->len + MOST_SNAPSHOTS - 1) / MOST_SNAPSHOTS;
    for (guint i = 0; i < snapshots->len; i++) {
        struct glh_snapshot *snapshot = &g_array_index(snapshots, struct glh_snapshot, i);
        if (i % stretch == 0)
            g_ptr_array_add(kept, snapshot);
        else if (snapshot->live_bytes >
                 ((struct glh_snapshot *)kept->pdata[i / stretch])->live_bytes)
            kept->pdata[i / stretch] = snapshot;
    }
    return kept;
}

json_t *glh_html_heap(const glh_profile *profile)
{
    g_autoptr(GArray) snapshots = glh_heap_series(profile);
    if (snapshots->len == 0)
        return json_null();
    g_autoptr(GPtrArray) kept = fewer_snapshots(snapshots);
    g_autoptr(glh_stack_tree) weights = glh_stack_tree_new();
    GLH_EACH_POINTER (struct glh_snapshot, snapshot, kept)
        GLH_EACH (struct glh_holding, holding, snapshot->holdings)
            glh_stack_tree_add(weights, &weights->root, holding->object, holding->live_bytes);
    struct stack stack = stack_new(weights, kept->len);
    json_t *times = json_array();
    GLH_EACH_POINTER (struct glh_snapshot, snapshot, kept) {
        size_t at = json_array_size(times);
        json_array_append_new(times, glh_json_count(snapshot->time_ns));
        uint64_t rest = snapshot->live_bytes;
        GLH_EACH (struct glh_holding, holding, snapshot->holdings) {
            stack_add(&stack, holding->object, at, holding->live_bytes);
            rest -= holding->live_bytes;
        }
        stack_add(&stack, NULL, at, rest);
    }
    const struct glh_snapshot *top =
        &g_array_index(snapshots, struct glh_snapshot, glh_heap_series_top(snapshots));
    return json_pack("{so so so so}", "times", times, "series", stack_finish(&stack), "peak_bytes",
                     glh_json_count(top->live_bytes), "peak_ns", glh_json_count(top->time_ns));
}

static json_t *cache_data(const glh_simulation *simulation, uint64_t level)
{
    const struct glh_sim_cache *cache = &simulation->caches[level];
    g_autoptr(GPtrArray) sets = g_ptr_array_new();
    g_autoptr(glh_stack_tree) weights = glh_stack_tree_new();
    GLH_EACH_POINTER (struct glh_sim_set, set, simulation->sets) {
        if (set->level == level && set->set < cache->sets && set->misses > 0) {
            g_ptr_array_add(sets, set);
            glh_stack_tree_add(weights, &weights->root, set->object, set->misses);
        }
    }
    if (sets->len == 0)
        return NULL;
    uint64_t sets_per_bar = (cache->sets - 1) / MOST_BARS + 1;
    struct stack stack = stack_new(weights, (cache->sets - 1) / sets_per_bar + 1);
    GLH_EACH_POINTER (struct glh_sim_set, set, sets)
        stack_add(&stack, set->object, set->set / sets_per_bar, set->misses);
    return json_pack("{si so so so so sb so}", "level", (int)level + 1, "bytes",
                     glh_json_count(cache->bytes), "ways", glh_json_count(cache->ways), "sets",
                     glh_json_count(cache->sets), "sets_per_bar", glh_json_count(sets_per_bar),
                     "is_exact", simulation->is_explained, "series", stack_finish(&stack));
}

json_t *glh_html_caches(const glh_profile *profile)
{
    json_t *caches = json_array();
    for (uint64_t level = 0; profile->simulation && level < GLH_SIM_DRAM; level++) {
        json_t *cache = cache_data(profile->simulation, level);
        if (cache)
            json_array_append_new(caches, cache);
    }
    return caches;
}
