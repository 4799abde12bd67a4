#include "cli/commands.h"
#include "cli/launch/sim_launch.h"
#include "cli/launch/sim_scope.h"
#include "util/each.h"
#include "util/error.h"

static bool add_if_no(GStrvBuilder *words, const char *option, const char *value, GError **error)
{
    if (!value || g_ascii_strcasecmp(value, "yes") == 0)
        return true;
    if (g_ascii_strcasecmp(value, "no") != 0)
        return glh_fail(error, "bad value '%s' for %s: expected yes or no", value, option);
    g_autofree char *word = g_strconcat(option, "=no", NULL);
    g_strv_builder_add(words, word);
    return true;
}

int glh_sim_command(int argc, char **argv, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new("-- PROGRAM [ARGUMENT...]");
    g_option_context_set_summary(
        context, "Runs a program on simulated caches, and counts every access by data structure.");
    g_option_context_set_description(
        context,
        "Without -o the file is glheap.PROGRAM.PID.glh. The exit status is the program's.");
    g_autoptr(glh_launch) launch = glh_launch_new();
    glh_launch_add_options(launch, context, (const char *[]){"output", "depth", NULL});
    g_auto(glh_cache_options) caches = {0};
    glh_cache_options_add(&caches, context);
    g_auto(glh_sim_scope) scope = {0};
    glh_sim_scope_add(&scope, context);
    gboolean calls = false, branches = false, timing = false;
    g_auto(GStrv) toggles = NULL;
    g_autofree char *collect = NULL, *instrument = NULL;
    const GOptionEntry entries[] = {
        {"timing", 0, 0, G_OPTION_ARG_NONE, &timing, "Model the time that a real core takes"},
        {"calls", 0, 0, G_OPTION_ARG_NONE, &calls, "Count instructions, branches and calls too"},
        {"branches", 0, 0, G_OPTION_ARG_NONE, &branches,
         "As --calls, and simulate branch prediction"},
        {"toggle-collect", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &toggles,
         "Count only inside this function; * and ? match", "FUNCTION"},
        {"collect-atstart", 0, 0, G_OPTION_ARG_FILENAME, &collect,
         "With no, count only from the first toggle", "yes|no"},
        {"instr-atstart", 0, 0, G_OPTION_ARG_FILENAME, &instrument, "With no, start paused",
         "yes|no"},
        {0}};
    g_option_context_add_main_entries(context, entries, NULL);

    char **command = glh_launch_parse(launch, context, argc, argv, error);
    if (!command)
        return GLH_EXIT_ERROR;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (timing && (calls || branches)) {
        glh_fail(
            error,
            "--calls and --branches have fixed costs, so cannot go with --timing; run them apart");
        return GLH_EXIT_ERROR;
    }
    g_autoptr(GPtrArray) more = g_ptr_array_new_with_free_func(g_free);
    if (!glh_sim_scope_words(&scope, more, error))
        return GLH_EXIT_ERROR;
    if (timing)
        g_ptr_array_add(more, glh_sim_timing_option(&caches, &scope));
    GLH_EACH_POINTER (const char, word, more)
        g_strv_builder_add(words, word);
    if (calls || branches)
        g_strv_builder_add(words, branches ? "--branches" : "--calls");
    for (char **function = toggles; function && *function; function++) {
        g_autofree char *option = g_strconcat("--toggle-collect=", *function, NULL);
        g_strv_builder_add(words, option);
    }
    if (!add_if_no(words, "--collect-atstart",
                   collect   ? collect
                   : toggles ? "no"
                             : NULL,
                   error) ||
        !add_if_no(words, "--instr-atstart", instrument, error))
        return GLH_EXIT_ERROR;
    g_auto(GStrv) tool_options = g_strv_builder_end(words);
    g_auto(GStrv) wrapper =
        glh_sim_prepare(launch, command, &caches, (const char **)tool_options, error);
    if (!wrapper || !glh_launch_start(launch, wrapper, error))
        return GLH_EXIT_ERROR;
    glh_launch_wait(launch, NULL, NULL);
    if (!glh_sim_check_ran(launch, error))
        return GLH_EXIT_ERROR;
    glh_launch_pack(launch);
    glh_launch_announce(launch);
    return glh_launch_pass_status(launch);
}
