/* Builds a profile from recordings, of which only one is in memory at a time. */
#include <string.h>

#include "report/analysis/advice/finding.h"
#include "report/analysis/advice/usage.h"
#include "report/analysis/build/builder.h"
#include "report/analysis/build/gaps.h"
#include "report/analysis/build/leaks.h"
#include "report/analysis/build/prescan.h"
#include "report/analysis/build/segments.h"
#include "report/analysis/numa/numa.h"
#include "report/analysis/sim/simulation.h"
#include "util/error.h"

static glh_profile *new_profile(const struct glh_run_window *window)
{
    glh_profile *profile = g_new0(glh_profile, 1);
    profile->symbolizer =
        glh_profile_keep(profile, glh_symbolizer_new(), (GDestroyNotify)glh_symbolizer_free);
    profile->text =
        glh_profile_keep(profile, g_string_chunk_new(4096), (GDestroyNotify)g_string_chunk_free);
    if (window)
        profile->window = *window;
    if (profile->window.phase)
        profile->window.phase = glh_profile_text(profile, "%s", profile->window.phase);
    profile->processes = glh_profile_array(profile, sizeof(struct glh_process));
    profile->metadata = glh_profile_array(profile, sizeof(struct glh_metadata));
    profile->counters = glh_profile_array(profile, sizeof(struct glh_metadata));
    profile->losses = glh_profile_array(profile, sizeof(struct glh_metadata));
    profile->misuses = glh_profile_array(profile, sizeof(struct glh_metadata));
    profile->warnings = glh_profile_array(profile, sizeof(struct glh_warning));
    profile->snapshots = glh_profile_array(profile, sizeof(struct glh_snapshot));
    profile->first_touches = glh_profile_array(profile, sizeof(struct glh_first_touch));
    profile->samples = glh_profile_array(profile, sizeof(struct glh_resolved_sample));
    profile->gaps = glh_profile_array(profile, sizeof(struct glh_gap));
    profile->objects = glh_profile_pointers(profile);
    return profile;
}

typedef struct glh_builder glh_builder;

static glh_builder new_builder(glh_profile *profile)
{
    glh_builder builder = {
        .profile = profile,
        .objects = glh_profile_index(profile, sizeof(glh_object)),
        .stacks = glh_profile_index(profile, sizeof(struct glh_stack)),
        .fields = glh_profile_index(profile, sizeof(struct glh_field)),
        .seen_accesses = glh_profile_index(profile, sizeof(struct glh_seen_access)),
        .access_rows = glh_profile_index(profile, sizeof(struct glh_access_row)),
        .paths = glh_profile_index(profile, sizeof(struct glh_call_path)),
        .empty = glh_profile_array(profile, 1),
        .no_pointers = glh_profile_pointers(profile),
        .allocation_stacks = glh_index_new(sizeof(struct glh_object_stack)),
        .spellings = glh_index_new(sizeof(struct glh_type *)),
        .exact_costs = glh_index_new(sizeof(struct glh_exact_cost)),
        .holdings = glh_index_new(sizeof(struct glh_snapshot_holding)),
        .phase_names = g_hash_table_new(NULL, NULL),
        .symbol_warnings =
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
        .random = g_rand_new_with_seed(1),
        .sample_stride = 1};
    for (enum glh_grouping by = 0; by < GLH_GROUPING_COUNT; by++)
        builder.groups[by] = glh_profile_index(profile, sizeof(struct glh_group));
    builder.segments = builder.no_pointers;
    glh_sharing_start(&builder);
    glh_types_start(&builder);
    return builder;
}

static void clear_builder(glh_builder *builder)
{
    glh_index *indexes[] = {builder->allocation_stacks, builder->type_votes, builder->exact_costs,
                            builder->holdings,          builder->contention, builder->conflicts,
                            builder->spellings};
    for (size_t i = 0; i < G_N_ELEMENTS(indexes); i++)
        glh_index_free(indexes[i]);
    g_hash_table_unref(builder->phase_names);
    g_hash_table_unref(builder->symbol_warnings);
    g_rand_free(builder->random);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(glh_builder, clear_builder)

static const glh_object *name_for_simulation(void *part, enum glh_target target, uint32_t owner,
                                             int64_t offset, unsigned number, unsigned levels,
                                             uint64_t *count)
{
    if (target == GLH_TARGET_STACK)
        return glh_part_local(part, (uint64_t)offset, number, levels, count);
    return number ? NULL : glh_part_object(part, target, owner, offset);
}

static const struct glh_group *thread_for_simulation(void *part, uint32_t tid)
{
    return glh_part_thread(part, tid);
}

static void add_simulation(struct glh_part *part)
{
    glh_profile *profile = part->profile;
    if (!profile->simulation)
        profile->simulation =
            glh_profile_keep(profile, glh_simulation_new(), (GDestroyNotify)glh_simulation_free);
    glh_simulation_add(
        profile->simulation, part->recording,
        &(struct glh_sim_naming){part, name_for_simulation, thread_for_simulation, part->symbols},
        profile->window.phase);
}

static void add_part(struct glh_part *part)
{
    const glh_recording *recording = part->recording;
    struct glh_process *process = part->process;
    process->thinning = recording->header.thinning[GLH_SERIES_SAMPLES];
    process->ended = recording->header.flags & GLH_ENDED;
    process->truncated = recording->truncated;
    process->being_written = recording->being_written;
    part->builder->paused_period += glh_recording_number(recording, GLH_META_PAUSED_PERIOD);
    glh_segments_add(part);
    glh_heap_counts_add(part);
    glh_snapshots_add(part);
    glh_samples_add(part);
    glh_types_add(part);
    if (part->profile->is_exact)
        glh_exact_add(part);
    if (glh_source(part->profile->source)->is_simulated)
        add_simulation(part);
    glh_object_costs_flush(part->builder);
    glh_leaks_add(part);
    glh_gaps_add(part);
    glh_warnings_add(part);
    part->profile->wall_ns = MAX(part->profile->wall_ns, process->start_ns + process->wall_ns);
}

static void add_recording(glh_builder *builder, const glh_prescan *prescan, uint32_t index,
                          const glh_recording *recording)
{
    glh_profile *profile = builder->profile;
    g_autoptr(glh_symbols) symbols = glh_symbols_new(profile->symbolizer, recording);
    g_autoptr(glh_index) owners = glh_index_new(sizeof(struct glh_part_owner));
    g_autoptr(glh_index) frames = glh_index_new(sizeof(struct glh_part_frame));
    g_autoptr(glh_index) offsets = glh_index_new(sizeof(struct glh_field *));
    g_autoptr(glh_index) phases = glh_index_new(sizeof(struct glh_group *));
    g_autoptr(glh_index) locals = glh_index_new(sizeof(struct glh_local_share *));
    g_autoptr(GArray) mappings = glh_part_mappings_new();
    struct glh_part part = {.builder = builder,
                            .profile = profile,
                            .recording = recording,
                            .symbols = symbols,
                            .index = index,
                            .process =
                                &g_array_index(profile->processes, struct glh_process, index),
                            .owners = owners,
                            .frames = frames,
                            .offsets = offsets,
                            .phases = phases,
                            .locals = locals,
                            .mappings = mappings};
    int64_t rank = glh_prescan_rank(prescan, part.process);
    if (rank >= 0)
        part.rank = glh_part_rank(&part, rank);
    add_part(&part);
}

static bool check_phase(const glh_builder *builder, GError **error)
{
    const char *phase = builder->profile->window.phase;
    if (!phase || builder->groups[GLH_BY_PHASE]->records->len)
        return true;
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(builder->phase_names), (GCompareFunc)strcmp);
    if (!names)
        return glh_fail(error,
                        "there is no phase '%s', nor any other with samples; glheap_phase() "
                        "in glheap.h marks them",
                        phase);
    g_autoptr(GString) list = g_string_new(NULL);
    for (const GList *name = names; name && list->len < 300; name = name->next)
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", (const char *)name->data);
    return glh_fail(error, "there is no phase '%s' with samples; there are: %s", phase, list->str);
}

static bool check_window(const glh_builder *builder, GError **error)
{
    const glh_profile *profile = builder->profile;
    if (profile->window.from_ns > profile->wall_ns)
        return glh_fail(error, "--from is %.3g s, but the run ended after %.3g s",
                        (double)profile->window.from_ns / 1e9, (double)profile->wall_ns / 1e9);
    return check_phase(builder, error);
}

static double rate_reached(const glh_builder *builder)
{
    const glh_profile *profile = builder->profile;
    uint64_t cpu_ns =
        profile->user_ns + (glh_source(profile->source)->counts_faults ? profile->system_ns : 0);
    double ns = glh_source(profile->source)->is_time ? builder->periods : (double)cpu_ns;
    return ns > 0 && !glh_source(profile->source)->is_simulated ? builder->samples_taken / ns * 1e9
                                                                : 0;
}

static bool finish(glh_builder *builder, GError **error)
{
    glh_profile *profile = builder->profile;
    if (!check_window(builder, error))
        return false;
    profile->rate_reached = rate_reached(builder);
    if (profile->is_exact)
        glh_exact_finish(builder);
    glh_snapshots_find_peaks(builder);
    glh_segments_count(builder);
    glh_objects_finish(builder);
    glh_types_finish(builder);
    glh_samples_finish(builder);
    glh_groups_finish(builder);
    glh_imbalance_finish(profile);
    glh_latency_finish(profile);
    glh_snapshots_finish(builder);
    glh_sharing_add_shared(builder);
    glh_sharing_finish(builder);
    if (profile->simulation)
        glh_simulation_finish(profile->simulation);
    glh_leaks_finish(profile);
    glh_warnings_finish(builder);
    if (!profile->window.totals_only) {
        glh_numa_finish(profile);
        glh_usage_finish(profile);
        glh_findings_finish(profile);
    }
    return true;
}

glh_profile *glh_profile_of(const glh_recording *recording, const struct glh_run_window *window,
                            GError **error)
{
    g_autoptr(glh_profile) profile = new_profile(window);
    g_autoptr(glh_prescan) prescan = glh_prescan_new(profile);
    g_auto(glh_builder) builder = new_builder(profile);
    glh_prescan_add(prescan, recording);
    if (!glh_prescan_finish(prescan, error))
        return NULL;
    add_recording(&builder, prescan, 0, recording);
    return finish(&builder, error) ? g_steal_pointer(&profile) : NULL;
}

static void leave_out(glh_profile *profile, const GError *cause)
{
    glh_gap_add(profile, (struct glh_gap){"left-out", GLH_HIDES_ALL, NULL, true},
                "A file was left out: %s", cause->message);
}

static bool prescan_files(glh_prescan *prescan, glh_builder *builder, const GPtrArray *paths,
                          GError **error)
{
    glh_profile *profile = builder->profile;
    g_autoptr(GError) first_cause = NULL;
    GLH_EACH_POINTER (const char, path, paths) {
        g_autoptr(GError) cause = NULL;
        g_autoptr(glh_recording) recording = glh_prescan_open(path, &cause);
        if (recording) {
            glh_prescan_add(prescan, recording);
            glh_segments_note(builder, recording);
        } else {
            leave_out(profile, cause);
            first_cause = first_cause ?: g_steal_pointer(&cause);
        }
    }
    if (profile->processes->len == 0)
        return glh_fail(error, "none of the %u files can be read; the first: %s", paths->len,
                        first_cause ? first_cause->message : "");
    return glh_prescan_finish(prescan, error);
}

glh_profile *glh_profile_load(const GPtrArray *paths, const struct glh_run_window *window,
                              void (*progress)(size_t done, size_t count), GError **error)
{
    if (paths->len == 1) {
        g_autoptr(glh_recording) recording = glh_recording_open(paths->pdata[0], error);
        return recording ? glh_profile_of(recording, window, error) : NULL;
    }
    g_autoptr(glh_profile) profile = new_profile(window);
    g_autoptr(glh_prescan) prescan = glh_prescan_new(profile);
    g_auto(glh_builder) builder = new_builder(profile);
    if (!prescan_files(prescan, &builder, paths, error))
        return NULL;
    glh_segments_find(&builder);
    for (uint32_t i = 0; i < profile->processes->len; i++) {
        if (progress)
            progress(i, profile->processes->len);
        g_autoptr(GError) cause = NULL;
        g_autoptr(glh_recording) recording = glh_recording_open(
            g_array_index(profile->processes, struct glh_process, i).path, &cause);
        if (recording)
            add_recording(&builder, prescan, i, recording);
        else
            leave_out(profile, cause);
    }
    return finish(&builder, error) ? g_steal_pointer(&profile) : NULL;
}
