#include <sys/wait.h>

#include "cli/commands.h"
#include "cli/commands/leaks.h"
#include "cli/launch/counters.h"
#include "cli/launch/launch.h"
#include "cli/launch/outside.h"
#include "report/read/recording.h"
#include "util/error.h"

static bool check_source(glh_launch *launch, GError **error)
{
    g_autofree char *filters = g_strdup_printf("%u", glh_harmless_filters());
    glh_launch_setenv(launch, GLH_PERF_SAFE_VARIABLE, filters);
    return glh_source_check(&launch->settings, error);
}

static void add_counters(glh_launch *launch, const GArray *counters)
{
    GLH_EACH (struct glh_counter, counter, counters) {
        g_autofree char *key = g_strconcat(GLH_META_COUNTER_PREFIX, counter->name, NULL);
        struct glh_metadata entry = {g_intern_string(key), g_intern_string(counter->why_not),
                                     counter->value};
        g_array_append_val(launch->metadata, entry);
    }
}

static bool run(glh_launch *launch, GError **error)
{
    if (!glh_launch_fork(launch, NULL, error))
        return false;
    if (launch->is_static)
        return glh_record_from_outside(launch, error);
    g_autoptr(glh_counters) counters = glh_counters_start(launch->pid);
    if (!glh_launch_start(launch, NULL, error))
        return false;
    glh_launch_wait(launch, NULL, NULL);
    add_counters(launch, glh_counters_finish(counters));
    int status = launch->wait_status; /* the recording is whole even if it cannot be packed */
    glh_status_without_memory = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    glh_launch_pack(launch);
    return true;
}

static int record_running(glh_launch *launch, const char *text, char **command, GError **error)
{
    guint64 pid;
    if (!g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &pid, NULL))
        glh_fail(error, "bad value '%s' for --pid: expected one process ID", text);
    else if (*command)
        glh_fail(error, "give either --pid or a program, not both");
    else if (glh_record_running(launch, (pid_t)pid, error))
        glh_launch_announce(launch);
    return *error ? GLH_EXIT_ERROR : 0;
}

int glh_record_command(int argc, char **argv, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new("-- PROGRAM [ARGUMENT...] | -p PID");
    g_option_context_set_summary(context,
                                 "Runs a program and samples which data it spends its time on.");
    g_option_context_set_description(
        context,
        "Each option is also an environment variable: --max-size is GLHEAP_MAX_SIZE.\n"
        "Without -o the file is glheap.PROGRAM.PID.glh. The exit status is the program's.");
    g_autoptr(glh_launch) launch = glh_launch_new();
    glh_launch_add_options(launch, context, NULL);
    g_autofree char *pid = NULL;
    const GOptionEntry entries[] = {{"pid", 'p', 0, G_OPTION_ARG_FILENAME, &pid,
                                     "Sample a running process and its descendants, from outside",
                                     "PID"},
                                    {0}};
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(glh_leak_options) leaks = {0};
    glh_leak_options_add(&leaks, context);
    char **command = glh_launch_parse(launch, context, argc, argv, error);
    if (command && pid)
        return record_running(launch, pid, command, error);
    if (!command || !glh_leak_options_store(&leaks, launch, error) ||
        !glh_launch_prepare(launch, command, error) || !check_source(launch, error))
        return GLH_EXIT_ERROR;
    if (launch->obstacle && !launch->is_static)
        glh_say("running unprofiled: %s", launch->obstacle);
    if (!run(launch, error))
        return GLH_EXIT_ERROR;
    glh_leaks_announce(launch);
    glh_launch_announce(launch);
    return glh_launch_pass_status(launch);
}
