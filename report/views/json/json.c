/* A whole profile as JSON. */
#include "report/views/json/json.h"

#include "report/analysis/profile/costs.h"
#include "report/views/common/finding_words.h"

enum { JSON_VERSION = 1, MOST_OBJECT_COSTS = 10 };

static json_t *seconds(uint64_t ns)
{
    return json_real((double)ns / 1e9);
}

static json_t *if_known(uint64_t count)
{
    return count ? glh_json_count(count) : json_null();
}

static json_t *object_costs_of(const struct glh_group *group)
{
    json_t *object_costs = json_array();
    for (size_t i = 0; i < MIN(group->object_costs->len, MOST_OBJECT_COSTS); i++) {
        const struct glh_object_cost *object_cost =
            &g_array_index(group->object_costs, struct glh_object_cost, i);
        json_array_append_new(
            object_costs, json_pack("{so so so}", "name", glh_json_text(object_cost->object->name),
                                    "index", glh_json_count(object_cost->object->index), "cost",
                                    glh_json_real(object_cost->cost)));
    }
    return object_costs;
}

static json_t *group_of(const glh_profile *profile, enum glh_grouping by,
                        const struct glh_group *group)
{
    json_t *row = json_pack("{so}", "name", glh_json_text(group->name));
    if (group->location)
        json_object_set_new(row, "site", glh_json_location(group->location));
    if (group->field)
        json_object_set_new(row, "offset", glh_json_count(group->field->offset));
    if (by == GLH_BY_TYPE && group->type)
        json_object_set_new(row, "bytes", glh_json_count(group->type->bytes));
    if (by == GLH_BY_PHASE && group->costs.samples && !glh_source(profile->source)->is_simulated)
        json_object_update_new(row, json_pack("{so so}", "from", seconds(group->first_ns), "to",
                                              seconds(group->last_ns)));
    if (group->process) {
        json_object_set_new(row, by == GLH_BY_RANK ? "rank" : "tid", glh_json_count(group->number));
        json_object_set_new(row, "pid", glh_json_count(group->process->pid));
    }
    glh_json_set_costs(row, profile, &group->costs);
    if (by == GLH_BY_PHASE || by == GLH_BY_RANK)
        json_object_del(json_object_get(row, "latency"), "p95");
    json_object_set_new(row, "objects", object_costs_of(group));
    return row;
}

static json_t *groupings_of(const glh_profile *profile)
{
    static const char *const members[GLH_GROUPING_COUNT] = {"type",   "field", "line", "function",
                                                            "thread", "phase", "rank"};
    json_t *groupings = json_object();
    for (enum glh_grouping by = 0; by < GLH_GROUPING_COUNT; by++) {
        json_t *rows = json_array();
        GLH_EACH_POINTER (const struct glh_group, group, profile->groups[by])
            json_array_append_new(rows, group_of(profile, by, group));
        json_object_set_new(groupings, members[by], rows);
    }
    return groupings;
}

/* The entries that have a text, or else those that have a number. */
static json_t *metadata_of(const GArray *metadata, bool texts)
{
    json_t *members = json_object();
    GLH_EACH (const struct glh_metadata, entry, metadata) {
        g_autofree char *key = g_utf8_make_valid(entry->key, -1);
        if (texts == (entry->text != NULL))
            json_object_set_new(members, key,
                                texts ? glh_json_text(entry->text) : glh_json_count(entry->number));
    }
    return members;
}

static json_t *processes_of(const glh_profile *profile)
{
    json_t *rows = json_array();
    GLH_EACH (const struct glh_process, process, profile->processes)
        json_array_append_new(
            rows,
            json_pack("{so so so so so so so so so sb sb sb so so so}", "file",
                      glh_json_text(process->path), "program", glh_json_text(process->program),
                      "host", glh_json_text(process->host), "pid", glh_json_count(process->pid),
                      "rank", process->rank < 0 ? json_null() : json_integer(process->rank), "cost",
                      glh_json_real(process->cost), "samples", glh_json_count(process->samples),
                      "thinning", glh_json_count(UINT64_C(1) << process->thinning), "peak_bytes",
                      glh_json_count(process->peak_bytes), "ended", process->ended, "truncated",
                      process->truncated, "running", process->being_written, "job",
                      glh_json_text(process->job), "job_size", if_known(process->job_size),
                      "glheap_bytes", if_known(process->own_bytes)));
    return rows;
}

static json_t *warnings_of(const glh_profile *profile)
{
    json_t *rows = json_array();
    GLH_EACH (const struct glh_warning, warning, profile->warnings)
        json_array_append_new(rows,
                              json_pack("{ss so sb}", "kind", warning->kind, "text",
                                        glh_json_text(warning->text), "note", warning->is_note));
    return rows;
}

static json_t *gaps_of(const glh_profile *profile)
{
    json_t *rows = json_array();
    const struct glh_process *first = (const void *)profile->processes->data;
    GLH_EACH (const struct glh_gap, gap, profile->gaps)
        json_array_append_new(
            rows,
            json_pack("{ss so so}", "kind", gap->kind, "text", glh_json_text(gap->text), "process",
                      gap->process ? json_integer(gap->process - first) : json_null()));
    return rows;
}

static json_t *recoveries_of(const glh_profile *profile)
{
    static const char *const members[GLH_RECOVERY_COUNT] = {
        "no_memory_access", "exact",          "recomputed",  "chased",    "object_only",
        "after_branch",     "registers_lost", "undecodable", "no_address"};
    json_t *counts = json_object();
    for (enum glh_recovery how = 0; how < GLH_RECOVERY_COUNT; how++)
        json_object_set_new(counts, members[how], glh_json_count(profile->recoveries[how]));
    return counts;
}

static json_t *sample_levels_of(const glh_profile *profile)
{
    static const struct glh_costs none;
    const struct glh_costs *costs =
        glh_source(profile->source)->is_hardware ? &profile->total : &none;
    return json_pack("{so so}", "load", glh_json_level_counts(false, costs->loads), "store",
                     glh_json_level_counts(false, costs->stores));
}

static json_t *window_of(const struct glh_run_window *window)
{
    return json_pack("{so so so}", "from", seconds(window->from_ns), "to",
                     window->to_ns ? seconds(window->to_ns) : json_null(), "phase",
                     glh_json_text(window->phase));
}

json_t *glh_json_run(const glh_profile *profile)
{
    json_t *run =
        json_pack("{si ss ss ss so sb so so so}", "version", JSON_VERSION, "source",
                  glh_source_name(profile->source), "unit", profile->unit, "measure",
                  profile->measure, "why_not_better", glh_json_text(profile->why_not), "exact",
                  profile->is_exact, "program", glh_json_text(profile->program), "command",
                  glh_json_text(profile->command), "window", window_of(&profile->window));
    json_object_update_new(run, json_pack("{so so so}", "machine", glh_json_text(profile->machine),
                                          "page_bytes", glh_json_count(profile->page_bytes),
                                          "line_bytes", glh_json_count(profile->line_bytes)));
    glh_json_set_costs(run, profile, &profile->total);
    json_object_del(run, "share");
    json_object_del(run, "margin");
    json_object_update_new(
        run,
        json_pack("{so so so so so so so}", "wall_seconds", seconds(profile->wall_ns),
                  "user_seconds", seconds(profile->user_ns), "system_seconds",
                  seconds(profile->system_ns), "kernel_share", glh_json_real(profile->kernel_share),
                  "rate", glh_json_count(profile->rate), "rate_reached",
                  glh_json_real(profile->rate_reached), "warnings", warnings_of(profile)));
    json_object_set_new(run, "glheap_bytes", if_known(profile->own_bytes));
    json_object_set_new(run, "gaps", gaps_of(profile));
    return run;
}

json_t *glh_json_profile_with(const glh_profile *profile, const GPtrArray *chosen)
{
    json_t *root = glh_json_run(profile), *objects = glh_json_objects(profile, chosen);
    json_t *heap = glh_json_heap(&profile->heap);
    json_object_set_new(heap, "peak_seconds", seconds(profile->peak_ns));
    json_object_set_new(heap, "growing", glh_json_growing(profile));
    if (profile->leaks_scanned)
        glh_json_set_leaks(heap, profile->leaks);
    json_object_update_new(
        root,
        json_pack("{so so so so so so so so so so so}", "sample_levels", sample_levels_of(profile),
                  "counters", metadata_of(profile->counters, false), "counters_left_out",
                  metadata_of(profile->counters, true), "lost", metadata_of(profile->losses, false),
                  "misuse", metadata_of(profile->misuses, false), "addresses",
                  recoveries_of(profile), "heap", heap, "processes", processes_of(profile),
                  "findings", glh_json_findings(profile), "objects", objects, "by",
                  groupings_of(profile)));
    if (profile->findings && !profile->findings->count) {
        g_autofree char *text = glh_word_no_finding(profile);
        json_object_set_new(root, "no_findings", glh_json_text(text));
    }
    if (profile->leak_scan)
        json_object_set_new(root, "leaks", glh_json_leak_scan(profile));
    if (profile->numa)
        json_object_set_new(root, "numa", glh_json_numa(profile->numa));
    if (profile->simulation)
        json_object_set_new(root, "simulation", glh_json_simulation(profile));
    return root;
}

json_t *glh_json_profile(const glh_profile *profile)
{
    return glh_json_profile_with(profile, profile->objects);
}
