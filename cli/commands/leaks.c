#include "cli/commands/leaks.h"

#include "cli/commands.h"
#include "cli/load.h"
#include "cli/output_file.h"
#include "report/analysis/build/leaks.h"
#include "report/views/common/phrases.h"
#include "util/error.h"

void glh_leak_options_clear(glh_leak_options *options)
{
    g_strfreev(options->files);
    if (options->patterns)
        g_ptr_array_unref(options->patterns);
}

void glh_leak_options_add(glh_leak_options *options, GOptionContext *context)
{
    const GOptionEntry entries[] = {
        {"suppressions", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->files,
         "Leave out the leaks that this file of LeakSanitizer's names", "FILE"},
        {0},
    };
    g_option_context_add_main_entries(context, entries, NULL);
}

bool glh_leak_options_read(glh_leak_options *options, GError **error)
{
    const char *usual = g_getenv("GLHEAP_SUPPRESSIONS");
    options->patterns = g_ptr_array_new_with_free_func(g_free);
    if (!options->files)
        return !usual || !*usual || glh_suppressions_read(usual, options->patterns, error);
    for (char **file = options->files; *file; file++)
        if (!glh_suppressions_read(*file, options->patterns, error))
            return false;
    return true;
}

bool glh_leak_options_store(glh_leak_options *options, glh_launch *launch, GError **error)
{
    if (!launch->settings.leaks)
        return !options->files ||
               glh_fail(error, "--suppressions is for the leak scan; add --leaks");
    if (!glh_leak_options_read(options, error) ||
        !glh_outfile_check_spares(launch->settings.output, options->files, error))
        return false;
    for (guint i = 0; i < options->patterns->len; i++) {
        g_autofree char *key = g_strdup_printf(GLH_META_SUPPRESSION_PREFIX "%06u", i);
        struct glh_metadata entry = {g_intern_string(key), options->patterns->pdata[i]};
        g_array_append_val(launch->metadata, entry);
    }
    return true;
}

static void say_verdict(const glh_profile *profile)
{
    const struct glh_leak_total possible = profile->leaks[GLH_LEAK_POSSIBLE];
    g_autofree char *leaked = glh_leak_amount(glh_leaked(profile->leaks));
    g_autoptr(GString) text = g_string_new("no block was lost");
    if (glh_leaked(profile->leaks).blocks && profile->leak_scan->sources->len) {
        const struct glh_leak_source *worst = profile->leak_scan->sources->pdata[0];
        g_autofree char *place = glh_place(worst->object->site);
        g_string_printf(text, "%s leaked, most through %s", leaked,
                        *place ? place : worst->object->name);
    }
    if (possible.blocks)
        g_string_append_printf(text, "; %s possibly lost", glh_size((double)possible.bytes).text);
    if (profile->leak_scan->suppressed.blocks)
        g_string_append_printf(text, "; %s suppressed",
                               glh_size((double)profile->leak_scan->suppressed.bytes).text);
    if (profile->leak_scan->loose_threads)
        g_string_append(text, "; some threads did not stop for the scan");
    glh_say("%s", text->str);
}

void glh_leaks_announce(const glh_launch *launch)
{
    if (!launch->settings.leaks || !launch->files->len)
        return;
    g_autoptr(glh_profile) profile =
        glh_profile_load(launch->files, &(struct glh_run_window){.totals_only = true}, NULL, NULL);
    if (!profile || !profile->leak_scan)
        return;
    const struct glh_gap *gap = glh_profile_gap(profile, GLH_HIDES_LEAKS);
    if (profile->leaks_scanned)
        say_verdict(profile);
    if (gap)
        glh_say("%s", gap->text);
}

int glh_leaks_gate(const glh_profile *profile, GError **error)
{
    fflush(stdout);
    if (!profile->leak_scan) {
        glh_fail(error, "--fail-on-leak needs a scan; record the program with --leaks");
        return GLH_EXIT_ERROR;
    }
    const struct glh_gap *gap = glh_profile_gap(profile, GLH_HIDES_LEAKS);
    bool has_leaks = glh_leaked(profile->leaks).blocks;
    if (gap && !has_leaks) {
        glh_fail(error, "no verdict on leaks: %s%s", gap->text, glh_load_remedy(profile, gap));
        return GLH_EXIT_ERROR;
    }
    say_verdict(profile);
    return has_leaks ? GLH_EXIT_GATE : 0;
}
