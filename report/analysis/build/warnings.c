/* What a reader must know before trusting a profile, worded for any view. */
#include <inttypes.h>
#include <string.h>

#include "report/analysis/build/builder.h"
#include "report/analysis/build/gaps.h"
#include "report/analysis/profile/costs.h"

enum { MOST_OF_A_KIND = 8, MOST_GAPS_OF_A_KIND = 4 };

/* The gravest first; those from "thinned" on are notes. Any other kind comes just before them. */
static const char *const kinds[] = {"truncated",      "left-out",
                                    "missing-file",   "missing-ranks",
                                    "unfinished",     "stopped",
                                    "being-written",  "few-samples",
                                    "missed-samples", "own-malloc",
                                    "symbols",        "lost",
                                    "misuse",         "",
                                    "thinned",        "rate",
                                    "min-block",      "other-source",
                                    "window",         "note"};

static size_t gravity(const char *kind)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (strcmp(kinds[i], kind) == 0)
            return i;
    return gravity("");
}

void glh_profile_warn(glh_profile *profile, const char *kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    size_t place = 0, of_kind = 0;
    GLH_EACH (const struct glh_warning, other, profile->warnings) {
        of_kind += strcmp(other->kind, kind) == 0;
        place += gravity(other->kind) <= gravity(kind);
        if (strcmp(other->text, text) == 0 || of_kind == MOST_OF_A_KIND)
            return;
    }
    struct glh_warning warning = {kind, glh_profile_text(profile, "%s", text),
                                  gravity(kind) > gravity("")};
    g_array_insert_val(profile->warnings, place, warning);
}

static void warn_of_metadata(glh_profile *profile, const glh_recording *recording)
{
    const char *program = glh_recording_text(recording, GLH_META_PROGRAM) ?: "The program";
    uint64_t min_block = glh_recording_number(recording, GLH_META_MIN_BLOCK);
    if (glh_recording_number(recording, GLH_META_OWN_MALLOC))
        glh_profile_warn(profile, "own-malloc",
                         "%s has a malloc of its own, so its blocks show only as the mappings or "
                         "globals that they lie in. Link the allocator as a shared library, or "
                         "declare the blocks with glheap.h.",
                         program);
    if (min_block)
        glh_profile_warn(profile, "min-block",
                         "Blocks under %" PRIu64 " bytes are counted together, with no call stack "
                         "(--min-block).",
                         min_block);
    GLH_EACH (const struct glh_metadata, entry, recording->metadata)
        if (entry->text && g_str_has_prefix(entry->key, GLH_META_NOTE_PREFIX) &&
            !glh_notes_a_gap(entry->key))
            glh_profile_warn(profile, "note", "%s", entry->text);
}

void glh_warnings_add(struct glh_part *part)
{
    glh_profile *profile = part->profile;
    warn_of_metadata(profile, part->recording);
    g_hash_table_insert(part->builder->symbol_warnings, part->process,
                        glh_symbols_warnings(part->symbols));
}

/* A launcher's or a shell's binaries hardly matter, and each rank words the same trouble anew. */
static void warn_of_symbols(const struct glh_builder *builder)
{
    enum { OPENING_BYTES = 20 };
    glh_profile *profile = builder->profile;
    g_autoptr(GHashTable) openings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    double most = 0;
    GLH_EACH (const struct glh_process, process, profile->processes)
        most = MAX(most, process->cost);
    GLH_EACH (const struct glh_process, process, profile->processes) {
        const GPtrArray *sentences = g_hash_table_lookup(builder->symbol_warnings, process);
        if (!sentences || process->cost < most / 10)
            continue;
        GLH_EACH_POINTER (const char, sentence, sentences)
            if (g_hash_table_add(openings, g_strndup(sentence, OPENING_BYTES)))
                glh_profile_warn(profile, "symbols", "%s", sentence);
    }
}

static void warn_of_few_samples(glh_profile *profile)
{
    if (profile->is_exact || profile->total.samples >= GLH_FEW_SAMPLES)
        return;
    const char *remedy = glh_is_windowed(profile)
                             ? "Choose a longer part of the run, or record with a higher --rate"
                         : glh_source(profile->source)->is_simulated
                             ? "Let the simulation run to its end"
                             : "Run the program for longer, raise --rate, or count exactly with "
                               "`glheap sim`";
    if (profile->total.samples == 0)
        glh_profile_warn(profile, "few-samples",
                         "There are no samples, which is too few to rank anything. %s.", remedy);
    else
        glh_profile_warn(profile, "few-samples",
                         "Too few samples (%" PRIu64 ") to trust the shares. %s.",
                         profile->total.samples, remedy);
}

static void warn_of_the_clock(const struct glh_builder *builder)
{
    glh_profile *profile = builder->profile;
    double user = (double)profile->user_ns / 1e9;
    double covered = (builder->periods + (double)builder->paused_period) / 1e9;
    if (!glh_source(profile->source)->is_time)
        return;
    if (user >= 0.4 && covered < 0.75 * user && !glh_profile_gap(profile, GLH_HIDES_COSTS))
        glh_profile_warn(profile, "missed-samples",
                         "There are fewer samples than the CPU time should give: they cover %.2f s "
                         "of %.2f s in user code, so the shares may be biased. Threads that live "
                         "for under a tick and cores shared with other work cause this. Use an "
                         "idle core, or a --rate of 1000 where perf_event is allowed.",
                         covered, user);
    if (profile->rate_reached > 0 && profile->rate_reached < 0.8 * (double)profile->rate)
        glh_profile_warn(profile, "rate",
                         "The rate reached was %.0f samples a second, not %" PRIu64
                         ". Without perf_event the timer cannot outrun the kernel's tick; "
                         "`glheap doctor` says how to allow it.",
                         profile->rate_reached, profile->rate);
}

struct counted {
    const char *key, *what;
};

static const struct counted counted[] = {
    {GLH_META_LOST_STACKS, "Call stacks cut short because their table was full: %" PRIu64
                           ". Raise --max-size, or lower --depth."},
    {GLH_META_LOST_MODULES,
     "Libraries left out because their table was full: %" PRIu64 ". Their code has no names."},
    {GLH_META_LOST_MAPPINGS,
     "Shared mappings that were too many to list, or whose files could not be told apart: %" PRIu64
     ". Each counts as its own process's memory."},
    {GLH_META_LOST_NAMES, "Names of blocks and phases left out because their table was full: "
                          "%" PRIu64 ". Use fewer distinct names."},
    {GLH_META_MISUSE_NAME, "Wrong calls to glheap.h with a null, empty or unreadable name: %" PRIu64
                           ". They were ignored."},
    {GLH_META_MISUSE_BLOCK, "Wrong calls to glheap.h that named what is no block, or declared an "
                            "empty range: %" PRIu64 ". They were ignored."},
    {GLH_META_MISUSE_RELEASE, "Wrong calls to glheap.h that released what was never declared: "
                              "%" PRIu64 ". They were ignored."},
    {GLH_META_MISUSE_OVERLAP, "Wrong calls to glheap.h that declared overlapping blocks: %" PRIu64
                              ". Release a block before its memory is declared again."},
};

static void warn_of_counts(glh_profile *profile, const char *kind, const GArray *metadata)
{
    GLH_EACH (const struct glh_metadata, entry, metadata) {
        g_autofree char *key = g_strconcat(kind, ".", entry->key, NULL);
        bool is_harmless = profile->processes->len == 1 && strcmp(key, GLH_META_LOST_MAPPINGS) == 0;
        if (is_harmless || glh_counts_a_gap(key))
            continue;
        size_t i = 0;
        while (i < G_N_ELEMENTS(counted) && strcmp(counted[i].key, key) != 0)
            i++;
        if (i < G_N_ELEMENTS(counted))
            glh_profile_warn(profile, kind, counted[i].what, entry->number);
        else
            glh_profile_warn(profile, kind, "The recording counts %" PRIu64 " under %s.",
                             entry->number, key);
    }
}

static void note_thinning(glh_profile *profile)
{
    uint32_t thinning = 0;
    GLH_EACH (const struct glh_process, process, profile->processes)
        thinning = MAX(thinning, process->thinning);
    if (thinning && !profile->is_exact)
        glh_profile_warn(profile, "thinned",
                         "The samples were thinned evenly to 1 in %" PRIu64
                         " to fit --max-size%s. Costs and margins allow for that.",
                         UINT64_C(1) << thinning,
                         profile->processes->len > 1 ? " or --max-total" : "");
}

/* A job can lose thousands of processes at once. */
static void warn_of_gaps(glh_profile *profile)
{
    g_autoptr(glh_index) counts = glh_index_new(sizeof(size_t[2])); /* in all, and so far */
    GLH_EACH (const struct glh_gap, gap, profile->gaps)
        ++*(size_t *)glh_index_get(counts, GLH_KEY(g_intern_static_string(gap->kind)));
    GLH_EACH (const struct glh_gap, gap, profile->gaps) {
        size_t *count = glh_index_get(counts, GLH_KEY(g_intern_static_string(gap->kind)));
        if (++count[1] == MOST_GAPS_OF_A_KIND && count[0] > count[1])
            glh_profile_warn(profile, gap->kind,
                             "%s. There are %zu more like it; `report --json` lists them.",
                             gap->text, count[0] - count[1]);
        else if (count[1] <= MOST_GAPS_OF_A_KIND)
            glh_profile_warn(profile, gap->kind, "%s.", gap->text);
    }
}

static void note_window(glh_profile *profile)
{
    if (glh_source(profile->source)->is_simulated && !profile->is_exact)
        glh_profile_warn(profile, "estimated",
                         "These figures are estimated from the simulation's samples: exact counts "
                         "are kept only for a whole run that ended, and for its phases.");
    if (glh_is_windowed(profile) && profile->heap.allocations)
        glh_profile_warn(profile, "window",
                         "Costs are of the chosen part of the run; sizes and counts of allocations "
                         "are of all of it.");
}

void glh_warnings_finish(struct glh_builder *builder)
{
    glh_profile *profile = builder->profile;
    warn_of_gaps(profile);
    warn_of_few_samples(profile);
    warn_of_the_clock(builder);
    warn_of_symbols(builder);
    warn_of_counts(profile, "lost", profile->losses);
    warn_of_counts(profile, "misuse", profile->misuses);
    note_thinning(profile);
    note_window(profile);
    for (enum glh_source source = 0; source < GLH_SOURCE_COUNT; source++)
        if (builder->set_aside[source])
            glh_profile_warn(profile, "other-source",
                             "Samples from %s, which the run also used, are in another unit and "
                             "are left out: %" PRIu64 ".",
                             glh_source_name(source), builder->set_aside[source]);
}
