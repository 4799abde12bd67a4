#include "report/views/export/events.h"

#include "report/analysis/profile/costs.h"

#include "report/views/export/export.h"

enum { OBJECT_EVENTS = 4 };

enum quantity {
    COST,
    SAMPLES,
    READS,
    READS_PAST_L1,
    READS_PAST_L2,
    READS_PAST_L3,
    WRITES,
    WRITES_PAST_L1,
    WRITES_PAST_L2,
    WRITES_PAST_L3,
    TLB_MISSES,
    HITM,
    EXECUTED,
    I1_MISSES,
    I3_MISSES,
    BRANCHES,
    TAKEN,
    MISPREDICTED,
    INDIRECT,
    INDIRECT_MISPREDICTED,
    QUANTITY_COUNT
};

static const struct glh_event sample_events[] = {{"Samples", "Samples", SAMPLES}};

/* Counts of samples must not pass for Cachegrind's exact ones, so they have other names. */
static const struct glh_event hardware_events[] = {
    {"Loads", "Sampled loads", READS},
    {"PastL1", "Sampled loads that missed L1", READS_PAST_L1},
    {"PastL2", "Sampled loads that missed L2", READS_PAST_L2},
    {"PastL3", "Sampled loads that missed L3", READS_PAST_L3},
    {"Stores", "Sampled stores", WRITES},
    {"PastTLB", "Samples that missed the TLB", TLB_MISSES},
    {"HITM", "Samples of a line modified by another core", HITM},
};

static const struct glh_event access_events[] = {
    {"Dr", "Data reads", READS},
    {"D1mr", "L1 data read misses", READS_PAST_L1},
    {"D2mr", "L2 data read misses", READS_PAST_L2},
    {"DLmr", "L3 data read misses", READS_PAST_L3},
    {"Dw", "Data writes", WRITES},
    {"D1mw", "L1 data write misses", WRITES_PAST_L1},
    {"D2mw", "L2 data write misses", WRITES_PAST_L2},
    {"DLmw", "L3 data write misses", WRITES_PAST_L3},
    {"TLBm", "Data TLB misses", TLB_MISSES},
};

static const struct glh_event instruction_events[] = {
    {"Ir", "Instructions", EXECUTED},
    {"I1mr", "L1 instruction misses", I1_MISSES},
    {"ILmr", "L3 instruction misses", I3_MISSES},
    {"Bc", "Conditional branches", BRANCHES},
    {"Bct", "Conditional branches taken", TAKEN},
};

static const struct glh_event prediction_events[] = {
    {"Bcm", "Conditional branches mispredicted", MISPREDICTED},
    {"Bi", "Indirect branches", INDIRECT},
    {"Bim", "Indirect branches mispredicted", INDIRECT_MISPREDICTED},
};

static void add_events(glh_event_list *list, const struct glh_event *events, size_t count)
{
    for (size_t i = 0; i < count; i++)
        list->events[list->count++] = events[i];
}

static void add_object_events(glh_event_list *list)
{
    int added = 0;
    GLH_EACH_POINTER (glh_object, object, list->profile->objects) {
        if (!glh_object_is_data(object) || object->costs.cost <= 0 || added == OBJECT_EVENTS)
            continue;
        struct glh_event *event = &list->events[list->count++];
        *event = (struct glh_event){.meaning = object->label, .quantity = COST, .object = object};
        /* KCachegrind takes only letters and digits; the rank keeps two names apart. */
        size_t length = g_snprintf(event->name, sizeof event->name, "Obj%d", ++added);
        for (const char *at = object->name; *at && length < sizeof event->name / 2; at++)
            if (g_ascii_isalnum(*at))
                event->name[length++] = *at;
    }
}

glh_event_list glh_event_list_of(const glh_profile *profile, bool with_objects)
{
    glh_event_list list = {profile};
    const struct glh_source_traits *source = glh_source(profile->source);
    struct glh_event cost = {.meaning = source->callgrind_meaning, .quantity = COST};
    g_strlcpy(cost.name, source->callgrind_event, sizeof cost.name);
    add_events(&list, &cost, 1);
    if (source->is_simulated)
        add_events(&list, access_events, G_N_ELEMENTS(access_events));
    else
        add_events(&list, sample_events, G_N_ELEMENTS(sample_events));
    if (source->is_hardware)
        add_events(&list, hardware_events, G_N_ELEMENTS(hardware_events));
    if (profile->simulation && profile->simulation->has_instructions)
        add_events(&list, instruction_events, G_N_ELEMENTS(instruction_events));
    if (profile->simulation && profile->simulation->has_instructions &&
        profile->simulation->has_predictions)
        add_events(&list, prediction_events, G_N_ELEMENTS(prediction_events));
    if (with_objects)
        add_object_events(&list);
    return list;
}

static struct glh_event_counts choose(const glh_event_list *list, const double *quantities,
                                      const glh_object *object)
{
    struct glh_event_counts counts = {0};
    for (size_t i = 0; i < list->count; i++)
        if (!list->events[i].object || list->events[i].object == object)
            counts.of[i] = quantities[list->events[i].quantity];
    return counts;
}

/* Adds to a count of accesses and to the counts of misses that follow it. */
static void add_accesses(double *quantities, double accesses, int levels_missed)
{
    for (int i = 0; i <= levels_missed; i++)
        quantities[i] += accesses;
}

struct glh_event_counts glh_events_of_access_row(const glh_event_list *list,
                                                 const struct glh_access_row *access_row)
{
    static const int missed[GLH_LEVEL_COUNT] = {
        [GLH_LEVEL_LFB] = 1,  [GLH_LEVEL_MISSED_L1] = 1, [GLH_LEVEL_L2] = 1,    [GLH_LEVEL_L3] = 2,
        [GLH_LEVEL_DRAM] = 3, [GLH_LEVEL_REMOTE] = 3,    [GLH_LEVEL_OTHER] = 3,
    };
    const struct glh_costs *costs = &access_row->costs;
    struct glh_level_counts counts = glh_weighted_levels(costs, &list->profile->total);
    double quantities[QUANTITY_COUNT] = {
        [COST] = glh_export_cost(list->profile, costs->cost),
        [SAMPLES] = costs->samples,
        [TLB_MISSES] = counts.load_tlb_misses + counts.store_tlb_misses,
        [HITM] = counts.load_hitm + counts.store_hitm,
    };
    for (int level = 0; level < GLH_LEVEL_COUNT; level++) {
        add_accesses(&quantities[READS], counts.loads[level], missed[level]);
        add_accesses(&quantities[WRITES], counts.stores[level], missed[level]);
    }
    return choose(list, quantities, access_row->object);
}

static void set_instructions(double *quantities, const struct glh_events *events)
{
    quantities[EXECUTED] = events->executed;
    quantities[I1_MISSES] = events->i1_misses;
    quantities[I3_MISSES] = events->i3_misses;
    quantities[BRANCHES] = events->branches;
    quantities[TAKEN] = events->taken;
    quantities[MISPREDICTED] = events->mispredicted;
    quantities[INDIRECT] = events->indirect;
    quantities[INDIRECT_MISPREDICTED] = events->indirect_mispredicted;
}

struct glh_event_counts glh_events_of_code(const glh_event_list *list,
                                           const struct glh_sim_code *code)
{
    double quantities[QUANTITY_COUNT] = {0};
    set_instructions(quantities, &code->events);
    return choose(list, quantities, NULL);
}

struct glh_event_counts glh_events_of_call(const glh_event_list *list,
                                           const struct glh_sim_call *call)
{
    const struct glh_events *events = &call->inclusive;
    double quantities[QUANTITY_COUNT] = {
        [COST] = events->cycles, [TLB_MISSES] = events->tlb_misses};
    set_instructions(quantities, events);
    for (int level = 0; level < GLH_SIM_LEVELS; level++) {
        add_accesses(&quantities[READS], events->reads[level], level);
        add_accesses(&quantities[WRITES], events->writes[level], level);
    }
    return choose(list, quantities, NULL);
}
