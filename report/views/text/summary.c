/* The report's first lines, and its notes. */
#include <string.h>

#include "report/views/text/sections.h"

#define SECONDS(ns) glh_seconds((double)(ns) / 1e9).text

static void print_source(const struct glh_terminal *terminal, const glh_profile *profile)
{
    g_autoptr(GString) text = g_string_new(glh_source_name(profile->source));
    if (glh_source(profile->source)->is_simulated)
        g_string_append(text, " (simulated, not measured)");
    else
        g_string_append_printf(text, ", %s sample%s", glh_exact(profile->total.samples).text,
                               glh_plural(profile->total.samples));
    if (!glh_source(profile->source)->is_simulated && profile->rate_reached >= 1)
        g_string_append_printf(text, " at %.0f Hz", profile->rate_reached);
    g_string_append_printf(text, "; costs are %s", profile->unit);
    if (!strstr(profile->measure, profile->unit))
        g_string_append_printf(text, " of %s", profile->measure);
    glh_paragraph(terminal, GLH_PLAIN, "Source   ", "%s", text->str);
}

static void append_count(GString *text, guint count, const char *plural)
{
    if (count > 1)
        g_string_append_printf(text, "%s%s %s", text->len ? ", " : "", glh_exact(count).text,
                               plural);
}

static bool has_ranks(const glh_profile *profile)
{
    GLH_EACH (struct glh_process, process, profile->processes)
        if (process->rank >= 0)
            return true;
    return false;
}

static void print_run(const struct glh_terminal *terminal, const glh_profile *profile)
{
    g_autoptr(GString) text = g_string_new(NULL);
    /* A simulation's times are those of the simulator. */
    if (!glh_source(profile->source)->is_simulated && profile->user_ns + profile->system_ns)
        g_string_printf(text, "%s wall, %s user, %s in the kernel (%.0f%% of the CPU time)",
                        SECONDS(profile->wall_ns), SECONDS(profile->user_ns),
                        SECONDS(profile->system_ns), 100 * profile->kernel_share);
    append_count(text, profile->groups[GLH_BY_RANK]->len, has_ranks(profile) ? "ranks" : "runs");
    if (profile->processes->len != profile->groups[GLH_BY_RANK]->len)
        append_count(text, profile->processes->len, "processes");
    if (profile->groups[GLH_BY_THREAD]->len > profile->processes->len)
        append_count(text, profile->groups[GLH_BY_THREAD]->len, "threads sampled");
    if (text->len)
        glh_paragraph(terminal, GLH_PLAIN, "Run      ", "%s", text->str);
}

static void print_window(const struct glh_terminal *terminal, const struct glh_run_window *window)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (window->phase)
        g_string_append_printf(text, " in phase %s", window->phase);
    if (window->from_ns)
        g_string_append_printf(text, " from %s", SECONDS(window->from_ns));
    if (window->to_ns)
        g_string_append_printf(text, " up to %s", SECONDS(window->to_ns));
    if (text->len)
        glh_paragraph(terminal, GLH_PLAIN, "Window   ",
                      "costs%s; the run's times and totals, and all sizes and counts of blocks, "
                      "are of the whole run",
                      text->str);
}

static void print_heap(const struct glh_terminal *terminal, const struct glh_heap_counts *heap)
{
    if (heap->allocations)
        glh_paragraph(terminal, GLH_PLAIN, "Heap     ",
                      "%s at its peak; %s allocation%s, %s in all", glh_size(heap->peak_bytes).text,
                      glh_exact(heap->allocations).text, glh_plural(heap->allocations),
                      glh_size(heap->bytes).text);
}

/* The counters that were counted, for a NULL `why_not`, or that were left out for that reason. */
static char *list_counters(const GArray *counters, const char *why_not)
{
    GString *list = g_string_new(NULL);
    GLH_EACH (struct glh_metadata, counter, counters) {
        if (g_strcmp0(counter->text, why_not) != 0)
            continue;
        g_string_append(list, list->len ? ", " : "");
        if (!why_not)
            g_string_append_printf(list, "%s ", glh_count(counter->number).text);
        g_string_append(list, counter->key);
    }
    return g_strdelimit(g_string_free(list, false), "_", ' ');
}

void glh_print_warnings_but(const struct glh_terminal *terminal, const glh_profile *profile,
                            const char *const *except)
{
    GLH_EACH (struct glh_warning, warning, profile->warnings)
        if (!warning->is_note && !g_strv_contains(except, warning->kind))
            glh_paragraph(terminal, GLH_WARNING, "Warning  ", "%s", warning->text);
}

void glh_print_warnings(const struct glh_terminal *terminal, const glh_profile *profile)
{
    glh_print_warnings_but(terminal, profile, (const char *[]){NULL});
}

void glh_print_title(const struct glh_terminal *terminal, const glh_profile *profile)
{
    const char *title = profile->command ? profile->command : profile->program;
    if (!title)
        return;
    g_autoptr(glh_grid) line = glh_grid_new(terminal, 0);
    glh_grid_column(line, "", GLH_COLUMN_TEXT, 0);
    glh_grid_styled(line, GLH_BOLD, "%s", title);
    glh_grid_print(line);
}

void glh_view_summary(const struct glh_terminal *terminal, const glh_profile *profile)
{
    glh_print_title(terminal, profile);
    print_source(terminal, profile);
    print_run(terminal, profile);
    print_heap(terminal, &profile->heap);
    g_autofree char *totals = list_counters(profile->counters, NULL);
    if (*totals)
        glh_paragraph(terminal, GLH_PLAIN, "Totals   ", "%s", totals);
    print_window(terminal, &profile->window);
    glh_print_warnings(terminal, profile);
}

static bool lacks_totals_for(const GArray *counters, const char *why_not)
{
    GLH_EACH (struct glh_metadata, counter, counters)
        if (g_strcmp0(counter->text, why_not) != 0)
            return false;
    return why_not && counters->len;
}

/* What the machine could not give, with each reason once. */
static void print_lacks(const struct glh_terminal *terminal, const glh_profile *profile)
{
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    bool has_one_cause = lacks_totals_for(profile->counters, profile->why_not);
    if (profile->why_not)
        glh_paragraph(terminal, GLH_DIM, "- ", "No better source%s: %s.",
                      has_one_cause ? ", and no totals of cycles or misses" : " was used",
                      profile->why_not);
    if (has_one_cause)
        return;
    GLH_EACH (struct glh_metadata, counter, profile->counters) {
        if (!counter->text || !g_hash_table_add(told, (char *)counter->text))
            continue;
        g_autofree char *names = list_counters(profile->counters, counter->text);
        glh_paragraph(terminal, GLH_DIM, "- ", "No totals of %s: %s.", names, counter->text);
    }
}

static bool loses_many_addresses(const glh_profile *profile)
{
    GLH_EACH_POINTER (const glh_object, object, profile->objects)
        if (object->kind == GLH_OBJECT_NO_ADDRESS)
            return object->costs.share >= 0.1;
    return false;
}

static void print_recoveries(const struct glh_terminal *terminal, const glh_profile *profile)
{
    static const char *const ways[GLH_RECOVERY_COUNT] = {
        [GLH_ADDRESS_EXACT] = "exact",
        [GLH_ADDRESS_RECOMPUTED] = "recomputed",
        [GLH_ADDRESS_CHASED] = "from the pointer loaded",
        [GLH_ADDRESS_OBJECT_ONLY] = "object only",
        [GLH_LOST_AFTER_BRANCH] = "lost after a branch",
        [GLH_LOST_REGISTERS] = "lost with their registers",
        [GLH_LOST_UNDECODABLE] = "undecodable",
        [GLH_LOST_NO_ADDRESS] = "not given",
    };
    g_autoptr(GString) text = g_string_new(NULL);
    for (int way = 0; way < GLH_RECOVERY_COUNT; way++)
        if (ways[way] && profile->recoveries[way])
            g_string_append_printf(text, "%s%s %s", text->len ? ", " : "",
                                   glh_exact(profile->recoveries[way]).text, ways[way]);
    glh_paragraph(terminal, GLH_DIM, "- ", "The samples' addresses: %s.", text->str);
}

static void print_own_memory(const struct glh_terminal *terminal, const glh_profile *profile)
{
    if (profile->own_bytes)
        glh_paragraph(terminal, GLH_DIM, "- ", "glheap itself took up to %s of memory in %s.",
                      glh_size(profile->own_bytes).text,
                      profile->processes->len > 1 ? "a process" : "the program");
}

void glh_view_notes(const struct glh_terminal *terminal, const glh_profile *profile)
{
    glh_newline(terminal);
    if (!profile->is_exact && profile->total.samples) {
        glh_paragraph(terminal, GLH_DIM, "- ", "Margin is at 95%% confidence.%s",
                      glh_source(profile->source)->has_probes
                          ? " In DRAM is an estimate of residency, not a miss rate."
                          : "");
        if (loses_many_addresses(profile))
            print_recoveries(terminal, profile);
    }
    print_own_memory(terminal, profile);
    print_lacks(terminal, profile);
    GLH_EACH (struct glh_warning, warning, profile->warnings)
        if (warning->is_note)
            glh_paragraph(terminal, GLH_DIM, "- ", "%s", warning->text);
}
