#include "cli/commands.h"
#include "cli/launch.h"
#include "report/error.h"

static bool run(glh_launch *launch, GError **error)
{
    if (!glh_launch_start(launch, NULL, error))
        return false;
    glh_launch_wait(launch, NULL, NULL);
    glh_launch_pack(launch);
    return true;
}

int glh_record_command(int argc, char **argv, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new("-- PROGRAM [ARGUMENT...]");
    g_option_context_set_summary(context,
                                 "Runs a program and samples which data it spends its time on.");
    g_option_context_set_description(
        context,
        "Each option is also an environment variable: --max-size is GLHEAP_MAX_SIZE.\n"
        "Without -o the file is glheap.PROGRAM.PID.glh. The exit status is the program's.");
    g_autoptr(glh_launch) launch = glh_launch_new();
    glh_launch_add_options(launch, context, NULL);
    char **command = glh_launch_parse(launch, context, argc, argv, error);
    if (!command || !glh_launch_prepare(launch, command, error))
        return GLH_EXIT_ERROR;
    if (launch->obstacle)
        glh_say("running unprofiled: %s", launch->obstacle);
    if (!run(launch, error))
        return GLH_EXIT_ERROR;
    glh_launch_announce(launch);
    return glh_launch_pass_status(launch);
}
