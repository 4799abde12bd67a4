#include "report/analysis/numa/private.h"

static struct glh_numa *new_numa(glh_profile *profile)
{
    struct glh_numa *numa = GLH_PROFILE_NEW(profile, struct glh_numa);
    numa->pairs = glh_profile_keep(profile, g_array_new(false, true, sizeof(struct glh_node_pair)),
                                   (GDestroyNotify)g_array_unref);
    return numa;
}

static struct glh_node_pair *pair_of(GArray *pairs, unsigned cpu_node, unsigned page_node)
{
    GLH_EACH (struct glh_node_pair, pair, pairs)
        if (pair->cpu_node == cpu_node && pair->page_node == page_node)
            return pair;
    struct glh_node_pair pair = {cpu_node, page_node};
    g_array_append_val(pairs, pair);
    return &g_array_index(pairs, struct glh_node_pair, pairs->len - 1);
}

static void add_sample(struct glh_numa *numa, const struct glh_resolved_sample *sample)
{
    if (!glh_has_nodes(sample))
        return;
    struct glh_node_pair *pair = pair_of(numa->pairs, sample->cpu_node - 1, sample->page_node - 1);
    pair->cost += sample->cost;
    pair->samples++;
    numa->cost += sample->cost;
    numa->samples++;
    numa->remote_cost += glh_is_remote(sample) ? sample->cost : 0;
    numa->remote_samples += glh_is_remote(sample);
}

static int costliest_first(const void *left, const void *right)
{
    return GLH_ORDER(((const struct glh_node_pair *)right)->cost,
                     ((const struct glh_node_pair *)left)->cost);
}

static bool ran_on_several_nodes(const glh_profile *profile)
{
    GLH_EACH (const struct glh_resolved_sample, sample, profile->samples)
        if (sample->cpu_node)
            return true;
    return false;
}

void glh_numa_finish(glh_profile *profile)
{
    if (!ran_on_several_nodes(profile))
        return;
    struct glh_numa *total = new_numa(profile), *unsampled = new_numa(profile);
    GLH_EACH_POINTER (glh_object, object, profile->objects) {
        struct glh_numa *numa = object->samples->len ? new_numa(profile) : unsampled;
        GLH_EACH_POINTER (const struct glh_resolved_sample, sample, object->samples) {
            add_sample(numa, sample);
            add_sample(total, sample);
        }
        g_array_sort(numa->pairs, costliest_first);
        /* Explaining looks through the whole profile, and is of no use for a trifle. */
        if (numa->remote_cost > MAX(0.01 * profile->total.cost, 0.05 * numa->cost) &&
            glh_object_is_data(object))
            glh_numa_explain(profile, object, numa);
        object->numa = numa;
    }
    g_array_sort(total->pairs, costliest_first);
    profile->numa = total;
}

const char *glh_remote_cause_name(enum glh_remote_cause cause)
{
    static const char *const names[] = {[GLH_REMOTE_FIRST_TOUCH] = "first-touch",
                                        [GLH_REMOTE_SHARED] = "shared",
                                        [GLH_REMOTE_MIGRATION] = "migration"};
    return names[cause];
}
