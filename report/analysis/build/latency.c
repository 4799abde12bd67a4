/* The 95th percentile of the loads' latency, weighted by period, for every row of a profile. */
#include "report/analysis/build/builder.h"
#include "report/analysis/profile/costs.h"

struct load {
    uint32_t latency;
    float events;
};

/* Loads by the address of an access row, a thread or the total. */
typedef GHashTable load_lists;

static int compare_latencies(const void *left, const void *right)
{
    return GLH_ORDER(((const struct load *)left)->latency, ((const struct load *)right)->latency);
}

static double percentile(GArray *loads)
{
    double all = 0, so_far = 0;
    g_array_sort(loads, compare_latencies);
    GLH_EACH (const struct load, load, loads)
        all += load->events;
    GLH_EACH (const struct load, load, loads) {
        so_far += load->events;
        if (so_far * 100 >= all * 95)
            return load->latency;
    }
    return 0;
}

static void add_load(load_lists *lists, const void *row, const struct glh_resolved_sample *sample)
{
    GArray *loads = g_hash_table_lookup(lists, row);
    if (!loads) {
        loads = g_array_new(false, false, sizeof(struct load));
        g_hash_table_insert(lists, (void *)row, loads);
    }
    struct load load = {sample->latency, sample->events};
    g_array_append_val(loads, load);
}

static double percentile_of(load_lists *lists, void *const *rows, size_t count)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct load));
    for (size_t i = 0; i < count; i++) {
        const GArray *loads = g_hash_table_lookup(lists, rows[i]);
        if (loads)
            g_array_append_vals(all, loads->data, loads->len);
    }
    return percentile(all);
}

static double percentile_of_all(load_lists *lists, const GPtrArray *rows)
{
    return percentile_of(lists, rows->pdata, rows->len);
}

static void finish_groups(load_lists *lists, const GPtrArray *groups)
{
    GLH_EACH_POINTER (struct glh_group, group, groups)
        group->costs.p95_latency = group->access_rows->len
                                       ? percentile_of_all(lists, group->access_rows)
                                       : percentile_of(lists, (void *[]){group}, 1);
}

void glh_latency_finish(glh_profile *profile)
{
    if (!glh_source(profile->source)->is_hardware)
        return;
    g_autoptr(GHashTable) lists =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    GLH_EACH (const struct glh_resolved_sample, sample, profile->samples) {
        if (sample->access & GLH_READ) {
            add_load(lists, sample->access_row, sample);
            add_load(lists, sample->thread, sample);
        }
    }
    profile->total.p95_latency = percentile_of_all(lists, profile->access_rows);
    GLH_EACH_POINTER (struct glh_access_row, access_row, profile->access_rows)
        access_row->costs.p95_latency = percentile_of(lists, (void *[]){access_row}, 1);
    GLH_EACH_POINTER (glh_object, object, profile->objects) {
        object->costs.p95_latency = percentile_of_all(lists, object->access_rows);
        finish_groups(lists, object->fields);
        finish_groups(lists, object->lines);
    }
    for (enum glh_grouping by = 0; by <= GLH_BY_THREAD; by++)
        finish_groups(lists, profile->groups[by]);
}
