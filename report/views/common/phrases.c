#include "report/views/common/phrases.h"

#include <string.h>

/* A list ends where its items fall below this part of the whole. */
#define LEAST_LISTED 0.02
enum { PROBES_FOR_A_PERCENTAGE = 10 };

char *glh_place(const struct glh_location *location)
{
    if (!location || !location->file)
        return g_strdup(location && location->function ? location->function : "");
    g_autofree char *file = g_path_get_basename(location->file);
    return location->line ? g_strdup_printf("%s:%u", file, location->line) : g_steal_pointer(&file);
}

char *glh_origin(const glh_object *object)
{
    static const char *const kinds[GLH_OBJECT_KIND_COUNT] = {
        [GLH_OBJECT_MMAP] = "mmap ",     [GLH_OBJECT_POOL] = "pool ",
        [GLH_OBJECT_GLOBAL] = "global ", [GLH_OBJECT_THREAD_LOCAL] = "thread-local ",
        [GLH_OBJECT_STACK] = "stack ",
    };
    if (!object->is_named && object->kind != GLH_OBJECT_MMAP &&
        !(object->site && object->site->file))
        return g_strdup(""); /* the name says all that is known */
    g_autofree char *place = glh_place(object->site);
    return g_strchomp(g_strconcat(object->mapped_by ? "shared " : kinds[object->kind] ?: "", place, NULL));
}

char *glh_access_row_name(const struct glh_access_row *access_row)
{
    const glh_object *object = access_row->object;
    if (!access_row->field)
        return g_strdup(object->label);
    return g_strconcat(object->name, glh_type_language(object->type)->member,
                       access_row->field->name, object->label + strlen(object->name), NULL);
}

struct list {
    GString *text;
    guint most, left_out;
    double whole, cost_left_out;
};

static struct list list_of(guint most, double whole)
{
    return (struct list){.text = g_string_new(NULL), .most = most, .whole = whole};
}

static bool list_takes(struct list *list, double cost)
{
    bool takes = list->most && (!list->text->len || cost >= LEAST_LISTED * list->whole);
    list->most -= takes;
    list->left_out += !takes;
    list->cost_left_out += takes ? 0 : cost;
    return takes;
}

static void list_add(struct list *list, const char *name, double cost)
{
    g_string_append_printf(list->text, "%s%s", list->text->len ? ", " : "", name);
    if (cost < 0.995 * list->whole)
        g_string_append_printf(list->text, " %.0f%%", 100 * glh_ratio(cost, list->whole));
}

static char *list_end(struct list *list)
{
    if (list->cost_left_out > LEAST_LISTED * list->whole)
        g_string_append_printf(list->text, ", %u more", list->left_out);
    return g_string_free(list->text, false);
}

char *glh_list_object_costs(const GArray *object_costs, guint most)
{
    struct list list = list_of(most, 0);
    GLH_EACH (struct glh_object_cost, object_cost, object_costs)
        list.whole += object_cost->cost;
    GLH_EACH (struct glh_object_cost, object_cost, object_costs)
        if (list_takes(&list, object_cost->cost))
            list_add(&list, object_cost->object->label, object_cost->cost);
    return list_end(&list);
}

char *glh_list_lines(const glh_object *object, guint most)
{
    struct list list = list_of(most, object->costs.cost);
    const char *last_file = NULL;
    GLH_EACH_POINTER (const struct glh_group, line, object->lines) {
        if (!list_takes(&list, line->costs.cost))
            continue;
        const char *file = line->location && line->location->line ? line->location->file : NULL;
        const char *short_name = file && file == last_file ? strrchr(line->name, ':') : NULL;
        list_add(&list, short_name ? short_name : line->name, line->costs.cost);
        last_file = file;
    }
    return list_end(&list);
}

struct field_cost {
    const struct glh_access_row *access_row;
    double cost;
};

static int by_cost(const void *one, const void *other)
{
    const struct field_cost *a = one, *b = other;
    return GLH_ORDER(b->cost, a->cost);
}

static void add_field_cost(GArray *sums, const struct glh_access_row *access_row)
{
    GLH_EACH (struct field_cost, sum, sums) {
        if (sum->access_row->object == access_row->object &&
            sum->access_row->field == access_row->field) {
            sum->cost += access_row->costs.cost;
            return;
        }
    }
    g_array_append_vals(sums, &(struct field_cost){access_row, access_row->costs.cost}, 1);
}

char *glh_list_access_rows(const GPtrArray *access_rows, const glh_object *only, guint most)
{
    g_autoptr(GArray) sums = g_array_new(false, false, sizeof(struct field_cost));
    double whole = 0;
    bool any_field = false;
    GLH_EACH_POINTER (const struct glh_access_row, access_row, access_rows) {
        if (only && access_row->object != only)
            continue;
        add_field_cost(sums, access_row);
        whole += access_row->costs.cost;
        any_field |= access_row->field != NULL;
    }
    if (only && !any_field)
        return g_strdup("");
    g_array_sort(sums, by_cost);
    struct list list = list_of(most, whole);
    GLH_EACH (struct field_cost, sum, sums) {
        if (!list_takes(&list, sum->cost))
            continue;
        const struct glh_field *field = sum->access_row->field;
        g_autofree char *name = only ? g_strdup(field ? field->name : "(no field)")
                                     : glh_access_row_name(sum->access_row);
        list_add(&list, name, sum->cost);
    }
    return list_end(&list);
}

struct glh_figure glh_residency(const glh_profile *profile, const struct glh_costs *costs)
{
    uint64_t probes = costs->probes_in_cache + costs->probes_in_dram;
    struct glh_figure figure = {""};
    if (probes >= PROBES_FOR_A_PERCENTAGE)
        g_snprintf(figure.text, sizeof figure.text, "%.0f%%",
                   100 * glh_ratio(costs->probes_in_dram, probes));
    else if (probes)
        g_snprintf(figure.text, sizeof figure.text, "%d of %d", (int)costs->probes_in_dram,
                   (int)probes);
    else if (glh_source(profile->source)->has_probes)
        g_strlcpy(figure.text, "not probed", sizeof figure.text);
    return figure;
}

char *glh_leak_amount(struct glh_leak_total total)
{
    return g_strdup_printf("%s byte%s in %s block%s", glh_exact(total.bytes).text,
                           glh_plural(total.bytes), glh_exact(total.blocks).text,
                           glh_plural(total.blocks));
}

char *glh_simulation_limits(const glh_simulation *simulation)
{
    const uint64_t *cycles = simulation->cycles;
    if (simulation->machine.named.mhz)
        return g_strdup_printf(
            "Cycles are those for which an instruction holds up an out-of-order core with "
            "prefetchers, where a load from L1, L2, L3 and DRAM takes %lu, %lu, %lu and %lu. They "
            "are estimated from stretches of the run, while the counts are exact, and know nothing "
            "of prefetching. The kernel, write-backs and misses of code cost nothing.",
            cycles[GLH_SIM_L1], cycles[GLH_SIM_L2], cycles[GLH_SIM_L3], cycles[GLH_SIM_DRAM]);
    return g_strdup_printf(
        "The model is LRU, and charges %lu, %lu, %lu and %lu cycles for L1, L2, L3 and "
        "DRAM. It leaves out prefetching, overlapping misses, write-backs, the time of "
        "TLB misses, the kernel, and coherence: threads take turns on one set of caches. "
        "So streams cost less than it says, and contended lines more.",
        cycles[GLH_SIM_L1], cycles[GLH_SIM_L2], cycles[GLH_SIM_L3], cycles[GLH_SIM_DRAM]);
}
