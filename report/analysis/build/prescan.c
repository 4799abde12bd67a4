#include "report/analysis/build/prescan.h"

#include <inttypes.h>
#include <string.h>

#include "format/settings.h"
#include "format/tables.h"
#include "report/analysis/build/builder.h"
#include "report/analysis/build/gaps.h"
#include "report/analysis/build/jobs.h"
#include "util/error.h"

struct run {
    int64_t number;
    const char *path; /* of its first file */
    uint64_t start_ns;
    GHashTable *programs;         /* identity to path */
    double use[GLH_SOURCE_COUNT]; /* by how much of the run each source sampled */
    const char *why_not[GLH_SOURCE_COUNT];
    uint64_t rate[GLH_SOURCE_COUNT];
    const char *geometry;
};

struct glh_prescan {
    glh_profile *profile;
    glh_index *runs, *ranks, *sums, *starts;
    bool has_counts, has_first_process;
};

glh_prescan *glh_prescan_new(glh_profile *profile)
{
    glh_prescan prescan = {profile, glh_index_new(sizeof(struct run)), glh_index_new(0),
                           glh_index_new(sizeof(struct glh_metadata)), glh_index_new(0)};
    return g_memdup2(&prescan, sizeof prescan);
}

void glh_prescan_free(glh_prescan *prescan)
{
    GLH_EACH_POINTER (struct run, run, prescan->runs->records)
        g_hash_table_unref(run->programs);
    glh_index_free(prescan->runs);
    glh_index_free(prescan->ranks);
    glh_index_free(prescan->sums);
    glh_index_free(prescan->starts);
    g_free(prescan);
}

enum glh_source glh_source_of(const glh_recording *recording)
{
    const char *name = glh_recording_text(recording, GLH_META_SOURCE);
    uint64_t named, samples[GLH_SOURCE_COUNT] = {0};
    if (name && glh_value_parse(GLH_VALUE_SOURCE, name, &named) && named != GLH_SOURCE_AUTO)
        return named;
    if (glh_recording_table(recording, GLH_TABLE_ACCESSES))
        return GLH_SOURCE_SIM;
    enum glh_source most = GLH_SOURCE_AUTO;
    GLH_EACH (const struct glh_sample, sample, recording->samples)
        if (++samples[sample->source] > samples[most])
            most = sample->source;
    return most;
}

glh_recording *glh_prescan_open(const char *path, GError **error)
{
    g_autoptr(glh_recording) definitions = glh_recording_open_definitions(path);
    return definitions && glh_source_of(definitions) ? g_steal_pointer(&definitions)
                                                     : glh_recording_open(path, error);
}

/* The build ID, or else the file's name. */
static const char *identity_of(const glh_recording *recording)
{
    GLH_EACH (const struct glh_module, module, recording->modules) {
        if ((module->flags & GLH_MODULE_PROGRAM) && module->build_id_bytes) {
            g_autofree char *id = g_base64_encode(module->build_id, module->build_id_bytes);
            return g_intern_string(id);
        }
    }
    const char *path = glh_recording_text(recording, GLH_META_PROGRAM);
    g_autofree char *name = path ? g_path_get_basename(path) : NULL;
    return g_intern_string(name);
}

static const char *copy(glh_profile *profile, const char *text)
{
    return text ? glh_profile_text(profile, "%s", text) : NULL;
}

static const char *text_entry(glh_profile *profile, const glh_recording *recording, const char *key)
{
    const char *text = glh_recording_text(recording, key);
    return text && *text ? copy(profile, text) : NULL;
}

static struct glh_process process_of(glh_profile *profile, const glh_recording *recording)
{
    const struct glh_metadata *rank = glh_recording_metadata(recording, GLH_META_RANK);
    const struct glh_metadata *status = glh_recording_metadata(recording, GLH_META_RUN_STATUS);
    return (struct glh_process){
        .path = copy(profile, recording->path),
        .program = text_entry(profile, recording, GLH_META_PROGRAM),
        .identity = identity_of(recording),
        .host = text_entry(profile, recording, GLH_META_HOST),
        .run_id = recording->header.run_id,
        .pid = glh_recording_number(recording, GLH_META_PID),
        .rank = rank && rank->number <= INT64_MAX ? (int64_t)rank->number : -1,
        .job = text_entry(profile, recording, GLH_META_JOB),
        .job_size = glh_recording_number(recording, GLH_META_JOB_SIZE),
        .exit_status = status ? (uint8_t)status->number : -1,
        .signal = (uint8_t)glh_recording_number(recording, GLH_META_RUN_SIGNAL),
        .start_ns = glh_recording_number(recording, GLH_META_START_NS),
        .peak_bytes = glh_recording_number(recording, GLH_META_PEAK_BYTES),
        .peak_ns = glh_recording_number(recording, GLH_META_PEAK_NS),
        .own_bytes = glh_recording_number(recording, GLH_META_OWN_BYTES),
        .lists_shared_memory = glh_recording_metadata(recording, GLH_META_LOST_MAPPINGS) &&
                               !glh_recording_number(recording, GLH_META_LOST_MAPPINGS),
        .wall_ns = glh_recording_number(recording, GLH_META_WALL_NS),
        .user_ns = glh_recording_number(recording, GLH_META_USER_NS),
        .system_ns = glh_recording_number(recording, GLH_META_SYSTEM_NS)};
}

static void add_to_run(glh_prescan *prescan, const glh_recording *recording,
                       const struct glh_process *process)
{
    struct run *run = glh_index_get(prescan->runs, GLH_KEY(process->run_id));
    if (!run->programs)
        *run = (struct run){.number = prescan->runs->records->len - 1,
                            .path = process->path,
                            .programs = g_hash_table_new(NULL, NULL)};
    if (process->start_ns && (!run->start_ns || process->start_ns < run->start_ns))
        run->start_ns = process->start_ns;
    if (process->identity)
        g_hash_table_insert(run->programs, (void *)process->identity,
                            (void *)(process->program ?: "a program"));
    enum glh_source source = glh_source_of(recording);
    run->use[source] += 1 + (double)process->user_ns;
    run->why_not[source] =
        run->why_not[source] ?: text_entry(prescan->profile, recording, GLH_META_WHY_NOT);
    run->rate[source] = run->rate[source] ?: glh_recording_number(recording, GLH_META_RATE);
    run->geometry = run->geometry ?: text_entry(prescan->profile, recording, GLH_META_GEOMETRY);
}

static void add_metadata(glh_prescan *prescan, const glh_recording *recording)
{
    GLH_EACH (const struct glh_metadata, entry, recording->metadata) {
        const char *key = copy(prescan->profile, entry->key);
        struct glh_metadata *sum = glh_index_get(prescan->sums, GLH_KEY(key));
        sum->key = key;
        sum->text = sum->text ?: copy(prescan->profile, entry->text);
        sum->number += entry->number;
    }
}

static uint64_t size_entry(const glh_recording *recording, const char *key, uint64_t usual)
{
    uint64_t bytes = glh_recording_number(recording, key);
    return bytes >= usual / 4 && bytes <= usual * 16 && !(bytes & (bytes - 1)) ? bytes : usual;
}

static void take_as_first(glh_profile *profile, const glh_recording *recording)
{
    profile->program = text_entry(profile, recording, GLH_META_PROGRAM);
    profile->command = text_entry(profile, recording, GLH_META_COMMAND);
    profile->machine = text_entry(profile, recording, GLH_META_MACHINE) ?: "x86_64";
    profile->page_bytes = size_entry(recording, GLH_META_PAGE_BYTES, 4096);
    profile->line_bytes = size_entry(recording, GLH_META_LINE_BYTES, 64);
    profile->started_ns = glh_recording_number(recording, GLH_META_START_NS);
    g_array_set_size(profile->metadata, 0);
    GLH_EACH (const struct glh_metadata, entry, recording->metadata) {
        struct glh_metadata own = {copy(profile, entry->key), copy(profile, entry->text),
                                   entry->number};
        g_array_append_val(profile->metadata, own);
    }
}

void glh_prescan_add(glh_prescan *prescan, const glh_recording *recording)
{
    glh_profile *profile = prescan->profile;
    struct glh_process process = process_of(profile, recording);
    bool is_first = !(recording->header.flags & GLH_DESCENDANT);
    if (profile->processes->len == 0 || (is_first && !prescan->has_first_process))
        take_as_first(profile, recording);
    prescan->has_first_process |= is_first;
    prescan->has_counts |= glh_recording_table(recording, GLH_TABLE_ACCESSES) != NULL;
    profile->page_faults += glh_recording_number(recording, GLH_META_PAGE_FAULTS);
    profile->leaks_scanned |= glh_recording_number(recording, GLH_META_LEAKS_SCANNED) != 0;
    if (!profile->window.alone) {
        profile->run_user_ns += glh_recording_number(recording, GLH_META_RUN_USER_NS);
        profile->run_system_ns += glh_recording_number(recording, GLH_META_RUN_SYSTEM_NS);
    }
    profile->was_paused |= glh_recording_number(recording, GLH_META_PAUSED_PERIOD) != 0;
    glh_index_get(prescan->starts, GLH_KEY(process.start_ns));
    if (process.rank >= 0)
        glh_index_get(prescan->ranks, GLH_KEY(process.rank));
    add_to_run(prescan, recording, &process);
    add_metadata(prescan, recording);
    g_array_append_val(profile->processes, process);
}

static enum glh_source source_of_run(const struct run *run)
{
    enum glh_source most = GLH_SOURCE_AUTO;
    for (enum glh_source source = GLH_SOURCE_TIMER; source < GLH_SOURCE_COUNT; source++)
        if (run->use[source] > (most ? run->use[most] : 0))
            most = source;
    return most;
}

/* A program that `run` ran and `other` did not, or NULL. */
static const char *program_only_in(const struct run *run, const struct run *other)
{
    GHashTableIter programs;
    void *identity, *path;
    for (g_hash_table_iter_init(&programs, run->programs);
         g_hash_table_iter_next(&programs, &identity, &path);)
        if (!g_hash_table_contains(other->programs, identity))
            return path;
    return NULL;
}

/* Runs belong together if one ran all the programs of the other: a shell or a helper may differ. */
static bool check_alike(const struct run *first, const struct run *run, GError **error)
{
    const char *one = program_only_in(first, run), *other = program_only_in(run, first);
    if (one && other)
        return glh_fail(error,
                        "%s and %s are recordings of different programs (%s and %s) and are not "
                        "added together; report them one by one, or use `glheap diff`",
                        first->path, run->path, one,
                        strcmp(one, other) ? other : "another build of it");
    enum glh_source ours = source_of_run(first), theirs = source_of_run(run);
    if (ours && theirs && ours != theirs)
        return glh_fail(error,
                        "%s and %s are in different units (%s from %s, and %s from %s) and are not "
                        "added together; report them one by one, or use `glheap compare`",
                        first->path, run->path, glh_source(ours)->unit, glh_source_name(ours),
                        glh_source(theirs)->unit, glh_source_name(theirs));
    if (first->geometry && run->geometry && first->geometry != run->geometry)
        return glh_fail(error,
                        "%s and %s simulate different caches (%s, and %s) and are not added "
                        "together; report them one by one",
                        first->path, run->path, first->geometry, run->geometry);
    return true;
}

/* The run that the others are held against: one that has a source, and the most programs. */
static const struct run *fullest_run(const glh_prescan *prescan)
{
    const struct run *best = g_ptr_array_index(prescan->runs->records, 0);
    GLH_EACH_POINTER (const struct run, run, prescan->runs->records) {
        int order =
            GLH_ORDER(source_of_run(run) != 0, source_of_run(best) != 0)
                ?: GLH_ORDER(g_hash_table_size(run->programs), g_hash_table_size(best->programs));
        best = order > 0 ? run : best;
    }
    return best;
}

static void take_sums(const glh_prescan *prescan, const char *prefix, GArray *metadata, bool zeros)
{
    GLH_EACH_POINTER (const struct glh_metadata, sum, prescan->sums->records) {
        if (!g_str_has_prefix(sum->key, prefix) || !(zeros || sum->number))
            continue;
        struct glh_metadata entry = {sum->key + strlen(prefix), sum->text, sum->number};
        g_array_append_val(metadata, entry);
    }
}

/* One that is here but cannot be read is a gap already. */
static void find_missing_files(const glh_prescan *prescan)
{
    glh_profile *profile = prescan->profile;
    guint unreadable = profile->gaps->len;
    GLH_EACH_POINTER (const struct glh_metadata, entry, prescan->sums->records) {
        if (!entry->text || !g_str_has_prefix(entry->key, GLH_META_RUN_FILE_PREFIX))
            continue;
        uint64_t start_ns =
            g_ascii_strtoull(entry->key + strlen(GLH_META_RUN_FILE_PREFIX), NULL, 10);
        bool is_known = glh_index_find(prescan->starts, GLH_KEY(start_ns));
        for (guint i = 0; i < unreadable && !is_known; i++)
            is_known = strstr(g_array_index(profile->gaps, struct glh_gap, i).text, entry->text);
        if (!is_known)
            glh_gap_add(profile, (struct glh_gap){"missing-file", GLH_HIDES_ALL},
                        "%s, which another process of the run wrote, is missing; keep it beside "
                        "the first file",
                        entry->text);
    }
}

static uint64_t sum_of(const glh_prescan *prescan, const char *key)
{
    const struct glh_metadata *sum =
        glh_index_find(prescan->sums, GLH_KEY(copy(prescan->profile, key)));
    return sum ? sum->number : 0;
}

/* Any of the run's files may hold a part of the count. */
static void count_turned_away(const glh_prescan *prescan)
{
    glh_profile *profile = prescan->profile;
    uint64_t count = sum_of(prescan, GLH_META_TURNED_AWAY);
    count -= MIN(count, sum_of(prescan, GLH_META_LET_IN));
    if (!count)
        return;
    g_array_append_vals(profile->losses, &(struct glh_metadata){"processes.limit", NULL, count}, 1);
    glh_gap_add(profile, (struct glh_gap){"lost", GLH_HIDES_ALL},
                "The run lacks %" PRIu64 " of its processes, the brief ones first, to keep its "
                "files few and small; raise --max-files or --max-total",
                count);
}

static void line_up(glh_prescan *prescan)
{
    glh_profile *profile = prescan->profile;
    GLH_EACH (struct glh_process, process, profile->processes) {
        const struct run *run = glh_index_find(prescan->runs, GLH_KEY(process->run_id));
        process->run_start_ns = run->start_ns;
        process->start_ns -= process->start_ns ? run->start_ns : 0;
        profile->wall_ns = MAX(profile->wall_ns, process->start_ns + process->wall_ns);
        profile->own_bytes = MAX(profile->own_bytes, process->own_bytes);
        profile->user_ns += process->user_ns;
        profile->system_ns += process->system_ns;
    }
    double cpu_ns = (double)profile->user_ns + (double)profile->system_ns;
    profile->kernel_share = glh_ratio((double)profile->system_ns, cpu_ns);
}

bool glh_prescan_finish(glh_prescan *prescan, GError **error)
{
    glh_profile *profile = prescan->profile;
    const struct run *fullest = fullest_run(prescan);
    GLH_EACH_POINTER (const struct run, run, prescan->runs->records)
        if (!check_alike(fullest, run, error))
            return false;
    if (!glh_jobs_check(profile, error))
        return false;
    profile->source = source_of_run(fullest) ?: GLH_SOURCE_TIMER;
    profile->unit = glh_source(profile->source)->unit;
    profile->measure = glh_source(profile->source)->measure;
    profile->why_not = fullest->why_not[profile->source];
    profile->rate = fullest->rate[profile->source];
    profile->is_exact = glh_source(profile->source)->is_simulated && prescan->has_counts &&
                        !profile->window.from_ns && !profile->window.to_ns;
    take_sums(prescan, GLH_META_COUNTER_PREFIX, profile->counters, true);
    take_sums(prescan, GLH_META_LOST_PREFIX, profile->losses, false);
    take_sums(prescan, GLH_META_MISUSE_PREFIX, profile->misuses, false);
    line_up(prescan);
    glh_link_execs(profile);
    if (!profile->window.alone) {
        find_missing_files(prescan);
        count_turned_away(prescan);
        glh_jobs_find_missing_ranks(profile);
    }
    return true;
}

int64_t glh_prescan_rank(const glh_prescan *prescan, const struct glh_process *process)
{
    if (prescan->ranks->records->len > 1)
        return process->rank;
    const struct run *run = glh_index_find(prescan->runs, GLH_KEY(process->run_id));
    return prescan->runs->records->len > 1 ? run->number : -1;
}
