#include "report/analysis/sim/sort.h"

#include "util/error.h"

#define MEMBER(name) offsetof(struct glh_events, name)

static const struct glh_sort_event events[] = {
    {"cycles", NULL, "Cycles", .members = {MEMBER(cycles)}},
    {"accesses", NULL, "Accesses", GLH_NEEDS_DATA, true, true},
    {"reads", "Dr", "Reads", GLH_NEEDS_DATA, true, false},
    {"writes", "Dw", "Writes", GLH_NEEDS_DATA, false, true},
    {"l1-misses", NULL, "L1 misses", GLH_NEEDS_DATA, true, true, GLH_SIM_L2},
    {"l2-misses", NULL, "L2 misses", GLH_NEEDS_DATA, true, true, GLH_SIM_L3},
    {"l3-misses", NULL, "L3 misses", GLH_NEEDS_DATA, true, true, GLH_SIM_DRAM},
    {NULL, "D1mr", "L1 read misses", GLH_NEEDS_DATA, true, false, GLH_SIM_L2},
    {NULL, "D2mr", "L2 read misses", GLH_NEEDS_DATA, true, false, GLH_SIM_L3},
    {NULL, "DLmr", "L3 read misses", GLH_NEEDS_DATA, true, false, GLH_SIM_DRAM},
    {NULL, "D1mw", "L1 write misses", GLH_NEEDS_DATA, false, true, GLH_SIM_L2},
    {NULL, "D2mw", "L2 write misses", GLH_NEEDS_DATA, false, true, GLH_SIM_L3},
    {NULL, "DLmw", "L3 write misses", GLH_NEEDS_DATA, false, true, GLH_SIM_DRAM},
    {"tlb-misses", "TLBm", "TLB misses", .members = {MEMBER(tlb_misses)}},
    {"instructions", "Ir", "Instructions", GLH_NEEDS_CALLS, .members = {MEMBER(executed)}},
    {"i1-misses", "I1mr", "I1 misses", GLH_NEEDS_CALLS, .members = {MEMBER(i1_misses)}},
    {NULL, "ILmr", "L3 instruction misses", GLH_NEEDS_CALLS, .members = {MEMBER(i3_misses)}},
    {"branches", "Bc", "Branches", GLH_NEEDS_CALLS, .members = {MEMBER(branches)}},
    {"branches-taken", "Bct", "Branches taken", GLH_NEEDS_CALLS, .members = {MEMBER(taken)}},
    {"mispredictions", NULL, "Mispredictions", GLH_NEEDS_BRANCHES,
     .members = {MEMBER(mispredicted), MEMBER(indirect_mispredicted)}},
    {NULL, "Bcm", "Mispredicted", GLH_NEEDS_BRANCHES, .members = {MEMBER(mispredicted)}},
    {NULL, "Bi", "Indirect", GLH_NEEDS_BRANCHES, .members = {MEMBER(indirect)}},
    {NULL, "Bim", "Indirect mispredicted", GLH_NEEDS_BRANCHES,
     .members = {MEMBER(indirect_mispredicted)}},
};

static const struct glh_sort_event *find_event(const char *name, GError **error)
{
    g_autofree char *wanted = g_strdelimit(g_strdup(name), "_", '-');
    g_autoptr(GString) names = g_string_new(NULL);
    for (const struct glh_sort_event *event = events; event < events + G_N_ELEMENTS(events);
         event++) {
        if ((event->name && g_ascii_strcasecmp(wanted, event->name) == 0) ||
            (event->callgrind_name && g_ascii_strcasecmp(wanted, event->callgrind_name) == 0))
            return event;
        if (event->name)
            g_string_append_printf(names, "%s, ", event->name);
    }
    glh_fail(error, "bad value '%s' for --sort: expected %sor Callgrind's name, such as D1mr", name,
             names->str);
    return NULL;
}

const struct glh_sort_event *glh_sort_event_named(const glh_profile *profile, const char *name,
                                                  GError **error)
{
    const struct glh_sort_event *event = find_event(name, error);
    const glh_simulation *simulation = profile->simulation;
    if (!event)
        return NULL;
    bool is_counted = simulation &&
                      (event->need == GLH_NEEDS_DATA || simulation->has_instructions) &&
                      (event->need != GLH_NEEDS_BRANCHES || simulation->has_predictions);
    if (is_counted)
        return event;
    static const char *const options[] = {"", " --calls", " --branches"};
    glh_fail(error, "--sort=%s needs a recording from `glheap sim%s`%s", name, options[event->need],
             profile->window.phase && event->need ? ", and no phase but a dump's" : "");
    return NULL;
}

uint64_t glh_event_count(const struct glh_sort_event *event, const struct glh_events *counts)
{
    uint64_t count = (event->has_reads ? glh_sum_from(counts->reads, event->level) : 0) +
                     (event->has_writes ? glh_sum_from(counts->writes, event->level) : 0);
    for (size_t i = 0; i < G_N_ELEMENTS(event->members) && event->members[i]; i++)
        count += G_STRUCT_MEMBER(uint64_t, counts, event->members[i]);
    return count;
}

uint64_t glh_event_count_in(const struct glh_sort_event *event, const struct glh_costs *costs)
{
    static const enum glh_level levels[] = {GLH_LEVEL_L1, GLH_LEVEL_L2, GLH_LEVEL_L3,
                                            GLH_LEVEL_DRAM};
    struct glh_events counts = {.tlb_misses = costs->load_tlb_misses + costs->store_tlb_misses,
                                .cycles = (uint64_t)costs->cost};
    for (size_t i = 0; i < GLH_SIM_LEVELS; i++) {
        counts.reads[i] = costs->loads[levels[i]];
        counts.writes[i] = costs->stores[levels[i]];
    }
    return glh_event_count(event, &counts);
}

/* Where the items of a list have their struct glh_costs, or their struct glh_events. */
struct order {
    const struct glh_sort_event *event;
    size_t offset;
    bool has_costs;
};

static uint64_t count_of(const struct order *order, const void *item)
{
    const void *counts = *(const char *const *)item + order->offset;
    return order->has_costs ? glh_event_count_in(order->event, counts)
                            : glh_event_count(order->event, counts);
}

static int most_first(const void *left, const void *right, void *order)
{
    return GLH_ORDER(count_of(order, right), count_of(order, left));
}

static void sort(GPtrArray *list, struct order order)
{
    g_ptr_array_sort_with_data(list, most_first, &order);
}

void glh_profile_sort(glh_profile *profile, const struct glh_sort_event *event)
{
    glh_simulation *simulation = profile->simulation;
    sort(simulation->lines, (struct order){event, offsetof(struct glh_sim_code, events)});
    sort(simulation->functions, (struct order){event, offsetof(struct glh_sim_function, own)});
    sort(simulation->calls, (struct order){event, offsetof(struct glh_sim_call, inclusive)});
    sort(simulation->threads, (struct order){event, offsetof(struct glh_sim_thread, events)});
    if (event->need != GLH_NEEDS_DATA)
        return;
    for (enum glh_grouping by = 0; by < GLH_GROUPING_COUNT; by++)
        sort(profile->groups[by], (struct order){event, offsetof(struct glh_group, costs), true});
    sort(profile->objects, (struct order){event, offsetof(glh_object, costs), true});
    for (guint i = 0; i < profile->objects->len; i++)
        ((glh_object *)profile->objects->pdata[i])->index = i;
}
