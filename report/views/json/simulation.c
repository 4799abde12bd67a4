/* The member "simulation", which docs/simulation.md describes. */
#include "report/analysis/sim/simulation.h"
#include "report/views/common/phrases.h"
#include "report/views/json/json.h"

static const char *const level_keys[GLH_SIM_LEVELS] = {"l1", "l2", "l3", "dram"};

typedef json_t *item_maker(const glh_simulation *simulation, const void *item);

static void set_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, glh_json_count(count));
}

static json_t *levels_json(const uint64_t levels[GLH_SIM_LEVELS])
{
    json_t *object = json_object();
    for (size_t level = 0; level < GLH_SIM_LEVELS; level++)
        set_count(object, level_keys[level], levels[level]);
    return object;
}

static void set_code_events(json_t *object, const glh_simulation *simulation,
                            const struct glh_events *events)
{
    if (!simulation->has_instructions)
        return;
    set_count(object, "instructions", events->executed);
    set_count(object, "i1_misses", events->i1_misses);
    set_count(object, "branches", events->branches);
    set_count(object, "branches_taken", events->taken);
    if (!simulation->has_predictions)
        return;
    set_count(object, "branches_mispredicted", events->mispredicted);
    set_count(object, "indirect_branches", events->indirect);
    set_count(object, "indirect_mispredicted", events->indirect_mispredicted);
}

static json_t *events_json(const glh_simulation *simulation, const struct glh_events *events)
{
    json_t *object = json_pack("{so so}", "reads", levels_json(events->reads), "writes",
                               levels_json(events->writes));
    set_count(object, "tlb_misses", events->tlb_misses);
    set_count(object, "cycles", events->cycles);
    set_code_events(object, simulation, events);
    return object;
}

static json_t *cache_json(const struct glh_sim_cache *cache)
{
    return json_pack("{so so so}", "bytes", glh_json_count(cache->bytes), "ways",
                     glh_json_count(cache->ways), "line_bytes", glh_json_count(cache->line_bytes));
}

/* Names need not be distinct, so the index in "objects" goes with each. */
static json_t *reference_json(const glh_object *object)
{
    return json_pack("{so so}", "name", glh_json_text(object->name), "index",
                     glh_json_count(object->index));
}

static json_t *causes_json(const glh_object *missed, const struct glh_causes *causes)
{
    json_t *object = json_pack("{so}", "object", reference_json(missed));
    for (size_t level = 0; level < GLH_SIM_DRAM; level++)
        json_object_set_new(object, level_keys[level],
                            json_pack("{so so so}", "cold", glh_json_count(causes->cold[level]),
                                      "capacity", glh_json_count(causes->capacity[level]),
                                      "conflict", glh_json_count(causes->conflict[level])));
    return object;
}

static json_t *miss_site_json(const glh_simulation *simulation, const void *item)
{
    (void)simulation;
    const struct glh_sim_cause *cause = item;
    json_t *object = causes_json(cause->object, &cause->causes);
    json_object_set_new(object, "site", glh_json_location(cause->location));
    return object;
}

static json_t *misses_json(const glh_simulation *simulation, const void *item)
{
    (void)simulation;
    const struct glh_sim_object *explained = item;
    json_t *object = causes_json(explained->object, &explained->causes);
    set_count(object, "fetched_bytes", explained->fetched_bytes);
    set_count(object, "used_bytes", explained->used_bytes);
    return object;
}

static json_t *evictions_json(const GPtrArray *evictions)
{
    double totals[GLH_SIM_DRAM] = {0};
    GLH_EACH_POINTER (const struct glh_sim_eviction, eviction, evictions)
        totals[eviction->level] += (double)eviction->lines;
    json_t *list = json_array();
    GLH_EACH_POINTER (const struct glh_sim_eviction, eviction, evictions)
        json_array_append_new(
            list,
            json_pack("{so so ss so so}", "victim", reference_json(eviction->victim), "by",
                      reference_json(eviction->by), "level", level_keys[eviction->level], "lines",
                      glh_json_count(eviction->lines), "share",
                      glh_json_real(glh_ratio((double)eviction->lines, totals[eviction->level]))));
    return list;
}

static json_t *line_json(const glh_simulation *simulation, const void *item)
{
    const struct glh_sim_code *line = item;
    return json_pack("{so so}", "site", glh_json_location(line->location), "own",
                     events_json(simulation, &line->events));
}

static json_t *function_json(const glh_simulation *simulation, const void *item)
{
    const struct glh_sim_function *function = item;
    json_t *object = json_pack("{so so}", "name", glh_json_text(function->location->function),
                               "own", events_json(simulation, &function->own));
    set_count(object, "calls", function->calls);
    set_count(object, "inclusive_instructions", function->inclusive_executed);
    set_count(object, "inclusive_cycles", function->inclusive_cycles);
    return object;
}

static json_t *thread_json(const glh_simulation *simulation, const void *item)
{
    const struct glh_sim_thread *thread = item;
    json_t *object = json_pack("{so so}", "name", glh_json_text(thread->group->name), "tid",
                               glh_json_count(thread->group->number));
    set_code_events(object, simulation, &thread->events);
    return object;
}

static json_t *call_json(const glh_simulation *simulation, const void *item)
{
    const struct glh_sim_call *call = item;
    return json_pack("{so so so so}", "site", glh_json_location(call->site), "callee",
                     glh_json_location(call->callee), "calls", glh_json_count(call->calls),
                     "inclusive", events_json(simulation, &call->inclusive));
}

static json_t *operations_json(const glh_simulation *simulation, const void *item)
{
    (void)simulation;
    const struct glh_sim_operations *type = item;
    return json_pack("{so so so so}", "type", glh_json_text(type->type), "loads",
                     glh_json_count(type->loads), "stores", glh_json_count(type->stores),
                     "arithmetic", glh_json_count(type->arithmetic));
}

static void set_list(json_t *object, const char *key, const glh_simulation *simulation,
                     const GPtrArray *items, item_maker *make)
{
    json_t *list = json_array();
    for (guint i = 0; i < items->len; i++)
        json_array_append_new(list, make(simulation, items->pdata[i]));
    json_object_set_new(object, key, list);
}

static json_t *zeros(uint64_t count)
{
    json_t *list = json_array();
    for (uint64_t i = 0; i < count; i++)
        json_array_append_new(list, json_integer(0));
    return list;
}

/* The whole program's as a list by set, and each object's as pairs of a set and its misses. */
static void add_set_misses(json_t *object, const glh_simulation *simulation)
{
    json_t *all = json_pack("{so so}", "l1", zeros(simulation->caches[GLH_SIM_L1].sets), "l2",
                            zeros(simulation->caches[GLH_SIM_L2].sets));
    g_autoptr(GHashTable) by_object = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < simulation->objects->len; i++) {
        json_t *own = json_pack("{s[] s[]}", "l1", "l2");
        json_object_set_new(json_array_get(json_object_get(object, "misses"), i), "set_misses",
                            own);
        g_hash_table_insert(
            by_object, (void *)((struct glh_sim_object *)simulation->objects->pdata[i])->object,
            own);
    }
    GLH_EACH_POINTER (struct glh_sim_set, set, simulation->sets) {
        json_t *sum = json_array_get(json_object_get(all, level_keys[set->level]), set->set);
        json_integer_set(sum, json_integer_value(sum) + (json_int_t)set->misses);
        json_array_append_new(
            json_object_get(g_hash_table_lookup(by_object, set->object), level_keys[set->level]),
            json_pack("[oo]", glh_json_count(set->set), glh_json_count(set->misses)));
    }
    json_object_set_new(object, "set_misses", all);
}

static void add_explanation(json_t *object, const glh_simulation *simulation)
{
    set_list(object, "misses", simulation, simulation->objects, misses_json);
    set_list(object, "miss_sites", simulation, simulation->causes, miss_site_json);
    json_object_set_new(object, "evictions", evictions_json(simulation->evictions));
    add_set_misses(object, simulation);
    json_t *timeline = json_array();
    GLH_EACH (struct glh_sim_interval, stretch, simulation->timeline)
        json_array_append_new(timeline, levels_json(stretch->levels));
    json_object_set_new(object, "timeline", timeline);
}

/* In cycles, but for the last two. */
static json_t *timing_json(const union glh_latency_list *machine)
{
    static const char *const names[] = GLH_LATENCY_NAMES;
    if (!machine->named.mhz)
        return json_null();
    json_t *object = json_object();
    for (size_t i = 0; i < GLH_LATENCY_COUNT; i++) {
        double unit = machine->values + i < &machine->named.l3_kib ? GLH_TICKS_PER_CYCLE : 1;
        json_object_set_new(object, names[i], glh_json_real((double)machine->values[i] / unit));
    }
    return object;
}

json_t *glh_json_simulation(const glh_profile *profile)
{
    const glh_simulation *simulation = profile->simulation;
    if (!simulation)
        return NULL;
    json_t *caches = json_object();
    for (size_t level = 0; level < GLH_SIM_DRAM; level++)
        json_object_set_new(caches, level_keys[level], cache_json(&simulation->caches[level]));
    json_object_set_new(caches, "tlb", cache_json(&simulation->tlb));
    json_object_set_new(caches, "i1", cache_json(&simulation->code_cache));
    json_t *object = json_pack("{so so so so}", "caches", caches, "level_cycles",
                               levels_json(simulation->cycles), "trace_format",
                               glh_json_text(simulation->trace_format), "total",
                               events_json(simulation, &simulation->total));
    json_object_set_new(object, "timing", timing_json(&simulation->machine));
    g_autofree char *limits = glh_simulation_limits(simulation);
    json_object_set_new(object, "limits", glh_json_text(limits));
    if (simulation->is_explained)
        add_explanation(object, simulation);
    if (simulation->has_instructions)
        set_list(object, "lines", simulation, simulation->lines, line_json);
    if (simulation->has_calls) {
        set_list(object, "functions", simulation, simulation->functions, function_json);
        set_list(object, "threads", simulation, simulation->threads, thread_json);
        set_list(object, "calls", simulation, simulation->calls, call_json);
        set_list(object, "operations", simulation, simulation->operations, operations_json);
    }
    return object;
}
