#include "report/analysis/build/gaps.h"

#include <inttypes.h>
#include <string.h>

#include "format/tables.h"
#include "report/analysis/build/builder.h"

void glh_gap_add(glh_profile *profile, struct glh_gap gap, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    gap.text = glh_profile_text(profile, "%s", text);
    g_array_append_val(profile->gaps, gap);
}

static const char *name_of(glh_profile *profile, const struct glh_process *process)
{
    g_autofree char *name = g_path_get_basename(process->program ?: process->path);
    g_autofree char *rank = g_strdup_printf("rank %" PRId64 ", ", process->rank);
    bool has_rank = process->rank > 0 || process->job_size > 1;
    return glh_profile_text(profile, "%s (%sprocess %" PRIu64 ")", name, has_rank ? rank : "",
                            process->pid);
}

/* The first row whose key starts a counter's key describes it. Other counters hide no totals. */
static const struct loss {
    const char *key;
    unsigned hides;
    const char *what;
} losses[] = {
    {GLH_META_LOST_PROCESSES ".user", GLH_HIDES_ALL,
     "processes that changed user, and could not write beside the recording"},
    {GLH_META_LOST_PROCESSES ".descriptors", GLH_HIDES_ALL,
     "processes that had no descriptor free for a recording"},
    {GLH_META_LOST_PROCESSES ".environment", GLH_HIDES_ALL,
     "programs that were given an environment without LD_PRELOAD or glheap's variables"},
    {GLH_META_LOST_PROCESSES ".confined", GLH_HIDES_ALL,
     "programs that were started under a seccomp filter or with files forbidden"},
    {GLH_META_LOST_PROCESSES, GLH_HIDES_ALL, "processes that could not be recorded"},
    {GLH_META_LOST_SAMPLES, GLH_HIDES_COSTS,
     "samples lost by the kernel or to a full disk; lower --rate, or make room"},
    {GLH_META_LOST_THROTTLED, GLH_HIDES_COSTS,
     "periods in which the kernel throttled the sampling; lower --rate, or raise "
     "kernel.perf_event_max_sample_rate"},
    {GLH_META_LOST_THREADS, GLH_HIDES_COSTS,
     "threads that could not be sampled; check the limits on pending signals and locked memory"},
    {GLH_META_LOST_ROWS, GLH_HIDES_COSTS,
     "rows of counts, because the file was full; raise --max-size"},
    {GLH_META_LOST_BLOCKS, GLH_HIDES_HEAP | GLH_HIDES_LEAKS,
     "blocks that could not be tagged; raise --max-size, or the limit on address space"},
};

static const struct loss *loss_of(const char *key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(losses); i++)
        if (g_str_has_prefix(key, losses[i].key))
            return &losses[i];
    return NULL;
}

bool glh_counts_a_gap(const char *key)
{
    return loss_of(key) != NULL;
}

static void add_losses(const struct glh_part *part, const char *name)
{
    GLH_EACH (const struct glh_metadata, entry, part->recording->metadata) {
        const struct loss *loss = entry->number ? loss_of(entry->key) : NULL;
        if (loss)
            glh_gap_add(part->profile, (struct glh_gap){"lost", loss->hides, part->process},
                        "%s lacks %" PRIu64 " of its %s", name, entry->number, loss->what);
    }
}

static const char *const stop_notes[] = {GLH_META_NOTE_PREFIX "stopped",
                                         GLH_META_NOTE_PREFIX "disk_full", NULL};

bool glh_notes_a_gap(const char *key)
{
    return g_strv_contains(stop_notes, key);
}

/* Returns whether the recording stopped before the process did. */
static bool add_stop(const struct glh_part *part, const char *name)
{
    const char *why = NULL;
    for (const char *const *key = stop_notes; *key && !why; key++)
        why = glh_recording_text(part->recording, *key);
    if (!why && glh_recording_number(part->recording, GLH_META_END) != GLH_END_STOPPED)
        return false;
    why = why ?: "glheap could not go on";
    glh_gap_add(part->profile, (struct glh_gap){"stopped", GLH_HIDES_ALL, part->process},
                "%s was recorded only in part. %.*s", name,
                (int)strlen(why) - g_str_has_suffix(why, "."), why);
    return true;
}

static void add_end(const struct glh_part *part, const char *name)
{
    const struct glh_process *process = part->process;
    uint64_t scan = glh_recording_number(part->recording, GLH_META_SCAN_STATE);
    bool did_exec = glh_recording_number(part->recording, GLH_META_END) == GLH_END_EXEC ||
                    scan == GLH_SCAN_EXEC || scan == GLH_SCAN_EXEC_IN_CHILD;
    struct glh_gap gap = {"unfinished", GLH_HIDES_ALL, process};
    if (process->has_successor)
        return;
    if (process->signal)
        glh_gap_add(part->profile, gap, "%s did not reach exit: it was killed by signal %d (%s)",
                    name, process->signal, g_strsignal(process->signal));
    /* A descendant's next program leaves no file if it is idle; the first process's always does. */
    else if (did_exec && !(part->recording->header.flags & GLH_DESCENDANT))
        glh_gap_add(part->profile, gap,
                    "%s replaced itself by exec, and the new program's recording is not here",
                    name);
    else if (!process->ended && !did_exec && process->exit_status < 0)
        glh_gap_add(part->profile, gap,
                    "%s did not reach exit: it crashed or was killed, as when memory runs out; or "
                    "its file's disk filled first",
                    name);
}

void glh_gaps_add(struct glh_part *part)
{
    const struct glh_process *process = part->process;
    const char *name = name_of(part->profile, process);
    if (process->truncated)
        glh_gap_add(part->profile, (struct glh_gap){"truncated", GLH_HIDES_ALL, process, true},
                    "%s is truncated or damaged, and only what it still holds was used; copy or "
                    "record it again",
                    process->path);
    if (process->being_written)
        glh_gap_add(part->profile, (struct glh_gap){"being-written", GLH_HIDES_ALL, process},
                    "%s is still running: these are its figures so far", name);
    if (!add_stop(part, name) && !process->being_written)
        add_end(part, name);
    add_losses(part, name);
    if (part->index == 0 && glh_recording_number(part->recording, GLH_META_LIGHT))
        glh_gap_add(part->profile, (struct glh_gap){"light", GLH_HIDES_HEAP, process},
                    "The counts and sizes of small blocks are estimates, because of --light");
}
