#include "cli/commands.h"
#include "cli/launch/sim_launch.h"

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
    gboolean calls = false;
    const GOptionEntry entries[] = {
        {"calls", 0, 0, G_OPTION_ARG_NONE, &calls, "Count instructions, branches and calls too"},
        {0}};
    g_option_context_add_main_entries(context, entries, NULL);

    char **command = glh_launch_parse(launch, context, argc, argv, error);
    if (!command)
        return GLH_EXIT_ERROR;
    const char *tool_options[] = {calls ? "--calls" : NULL, NULL};
    g_auto(GStrv) wrapper = glh_sim_prepare(launch, command, &caches, tool_options, error);
    if (!wrapper || !glh_launch_start(launch, wrapper, error))
        return GLH_EXIT_ERROR;
    glh_launch_wait(launch, NULL, NULL);
    if (!glh_sim_check_ran(launch, error))
        return GLH_EXIT_ERROR;
    glh_launch_pack(launch);
    glh_launch_announce(launch);
    return glh_launch_pass_status(launch);
}
