#include "report/views/text/whatif.h"

#include <glib/gstdio.h>
#include <sys/wait.h>

#include "cli/commands.h"
#include "cli/launch/planner.h"
#include "cli/launch/rerun.h"
#include "cli/launch/sim_launch.h"
#include "cli/launch/sim_scope.h"
#include "cli/load.h"
#include "cli/options.h"
#include "report/analysis/compare/whatif/proposal.h"
#include "report/analysis/profile/costs.h"
#include "report/views/json/whatif.h"
#include "util/error.h"
#include "util/words.h"

typedef struct request {
    GPtrArray *changes;
    glh_cache_options caches;
    glh_sim_scope scope;
    gboolean json, timing; /* it always has timing */
    char *recording;
    char **command;
    char *folder; /* for our own recordings */
} request;

static void empty_folder(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        g_unlink(file);
    }
}

static void clear_request(request *wanted)
{
    g_ptr_array_unref(wanted->changes);
    glh_cache_options_clear(&wanted->caches);
    glh_sim_scope_clear(&wanted->scope);
    g_free(wanted->recording);
    if (wanted->folder) {
        empty_folder(wanted->folder);
        g_rmdir(wanted->folder);
    }
    g_free(wanted->folder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(request, clear_request)

static gboolean take_change(const char *option, const char *value, void *data, GError **error)
{
    request *wanted = data;
    enum glh_change_kind kind = 0;
    while (kind + 1 < GLH_CHANGE_KINDS && !g_str_has_suffix(option, glh_change_forms[kind].name))
        kind++;
    glh_relayout *change = glh_change_parse(kind, value, error);
    if (change)
        g_ptr_array_add(wanted->changes, change);
    return change != NULL;
}

static GOptionContext *new_context(request *wanted)
{
    GOptionContext *context = g_option_context_new("[CHANGE...] -- PROGRAM [ARGUMENT...]");
    g_option_context_set_summary(
        context, "Predicts what each change of layout would gain, from the unmodified program.");
    g_option_context_set_description(
        context, "OBJECT is as for `report --object`. With no change named, it tries those that\n"
                 "the findings propose, and runs the program first to find them. The program's\n"
                 "standard output is dropped.");
    g_option_context_set_main_group(context, g_option_group_new(NULL, NULL, NULL, wanted, NULL));
    for (const struct glh_change_form *form = glh_change_forms;
         form < glh_change_forms + GLH_CHANGE_KINDS; form++)
        g_option_context_add_main_entries(
            context,
            (GOptionEntry[]){{form->name, 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK,
                              take_change, form->help, form->placeholder},
                             {0}},
            NULL);
    const GOptionEntry entries[] = {
        {"recording", 0, 0, G_OPTION_ARG_FILENAME, &wanted->recording,
         "Take the findings from it, or check the changes against it", "FILE"},
        {"timing", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &wanted->timing},
        {"json", 0, 0, G_OPTION_ARG_NONE, &wanted->json, "Print everything as JSON"},
        {0}};
    g_option_context_add_main_entries(context, entries, NULL);
    glh_cache_options_add_shapes(&wanted->caches, context);
    glh_sim_scope_add(&wanted->scope, context);
    return context;
}

static void propose(request *wanted, const glh_profile *profile)
{
    for (size_t i = 0; profile->findings && i < profile->findings->count; i++)
        glh_propose_changes(profile, &profile->findings->items[i], wanted->changes);
    g_ptr_array_set_size(wanted->changes, (int)MIN(wanted->changes->len, GLH_MOST_CHANGES));
}

static bool use_recording(request *wanted, GError **error)
{
    g_autoptr(glh_profile) profile = glh_load_file(NULL, wanted->recording, error);
    if (!profile)
        return false;
    GLH_EACH_POINTER (const glh_relayout, change, wanted->changes) {
        g_autoptr(GArray) objects = glh_change_apply(change, profile, error);
        if (!objects)
            return false;
    }
    if (!wanted->changes->len)
        propose(wanted, profile);
    return true;
}

/* Runs the program to its end in our folder, under the simulator if `options` are the tool's. */
static glh_profile *run(request *wanted, char **options, glh_planner *planner, GError **error)
{
    g_autoptr(glh_launch) launch = glh_launch_new();
    g_autofree char *path = g_build_filename(wanted->folder, "run.glh", NULL);
    g_autofree char *pattern = glh_output_pattern(path);
    g_auto(GStrv) wrapper = NULL;
    launch->quiet = true;
    if (!glh_launch_set(launch, "output", pattern, error))
        return NULL;
    if (options)
        wrapper = glh_sim_prepare(launch, wanted->command, &wanted->caches, (const char **)options,
                                  error);
    if (options ? !wrapper : !glh_launch_prepare(launch, wanted->command, error))
        return NULL;
    if (launch->obstacle)
        glh_fail(error, "%s", launch->obstacle);
    if (launch->obstacle || !glh_launch_start(launch, wrapper, error))
        return NULL;
    if (!planner)
        glh_launch_wait(launch, NULL, NULL);
    if ((planner && !glh_planner_serve(planner, launch, error)) ||
        !glh_sim_check_ran(launch, error))
        return NULL;
    int status = launch->wait_status;
    if (WIFSIGNALED(status) && !(planner && WTERMSIG(status) == SIGINT)) {
        glh_fail(error, "%s was ended by signal %d (%s), so nothing is predicted",
                 wanted->command[0], WTERMSIG(status), g_strsignal(WTERMSIG(status)));
        return NULL;
    }
    if (status && planner)
        glh_say("%s %s, so the prediction is of what it did until then", wanted->command[0],
                WIFSIGNALED(status) ? "was interrupted" : "exited with an error");
    glh_profile *profile =
        glh_load_file(&(glh_load){.totals_only = wanted->changes->len > 0}, path, error);
    if (profile)
        profile->command = g_array_index(launch->metadata, struct glh_metadata, 0).text;
    return profile;
}

/* `scope` is the tool's options for the part of the run. */
static glh_profile *simulate(request *wanted, GPtrArray *scope, GError **error)
{
    g_autoptr(glh_planner) planner = glh_planner_new(wanted->folder, wanted->changes, error);
    if (!planner)
        return NULL;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *timing = glh_sim_timing_option(&wanted->caches, &wanted->scope);
    g_autofree char *plans = glh_planner_option(planner);
    GLH_ADD_WORDS(words, timing, plans);
    GLH_EACH_POINTER (const char, word, scope)
        g_strv_builder_add(words, word);
    g_auto(GStrv) options = g_strv_builder_end(words);
    g_autoptr(glh_profile) profile = run(wanted, options, planner, error);
    if (profile && !glh_access_count(&profile->total)) {
        glh_fail(error, "no access was simulated; check --phase and --skip");
        return NULL;
    }
    return g_steal_pointer(&profile);
}

/* A native run has the findings that `report` shows. One too short for the timer, or a part of a
 * run, needs the simulator. Returns the profile of the last run, which tried the changes. */
static glh_profile *find_and_try(request *wanted, GPtrArray *scope, GError **error)
{
    struct glh_input_mark input = glh_input_mark();
    for (bool is_native = !scope->len && !wanted->recording;; is_native = false) {
        g_autoptr(glh_profile) profile =
            is_native ? run(wanted, NULL, NULL, error) : simulate(wanted, scope, error);
        if (!profile || wanted->changes->len)
            return g_steal_pointer(&profile);
        propose(wanted, profile);
        if (!is_native && !wanted->changes->len)
            return g_steal_pointer(&profile);
        if (!glh_input_rewind(input, error))
            return NULL;
        empty_folder(wanted->folder);
    }
}

static bool read_request(request *wanted, int argc, char **argv, GPtrArray *options, GError **error)
{
    g_autoptr(GOptionContext) context = new_context(wanted);
    g_autoptr(glh_launch) launch = glh_launch_new();
    struct glh_geometry geometry;
    wanted->command = glh_launch_parse(launch, context, argc, argv, error);
    if (!wanted->command || !glh_sim_scope_words(&wanted->scope, options, error) ||
        !glh_cache_options_geometry(&wanted->caches, &geometry, error))
        return false;
    if (!wanted->command[0])
        return glh_fail(error, "no program given; write: glheap whatif CHANGE -- ./prog ARGS");
    if (wanted->changes->len > GLH_MOST_CHANGES)
        return glh_fail(error, "one run tries at most %d changes", GLH_MOST_CHANGES);
    wanted->folder = g_dir_make_tmp("glheap-XXXXXX", error);
    return wanted->folder;
}

int glh_whatif_command(int argc, char **argv, GError **error)
{
    g_auto(request) wanted = {glh_changes_new()};
    g_autoptr(GPtrArray) options = g_ptr_array_new_with_free_func(g_free);
    if (!read_request(&wanted, argc, argv, options, error))
        return GLH_EXIT_ERROR;
    bool ranks = !wanted.changes->len;
    if (wanted.recording && !use_recording(&wanted, error))
        return GLH_EXIT_ERROR;
    g_autoptr(glh_profile) profile = wanted.changes->len ? simulate(&wanted, options, error)
                                                         : find_and_try(&wanted, options, error);
    g_autoptr(glh_whatif) whatif = profile ? glh_whatif_new(wanted.changes, profile, error) : NULL;
    if (!whatif)
        return GLH_EXIT_ERROR;
    whatif->is_part = options->len > 0;
    if (ranks)
        glh_whatif_rank(whatif);
    const struct glh_terminal terminal = glh_terminal_on(stdout);
    if (wanted.json)
        glh_json_print(glh_json_whatif(whatif));
    else
        glh_view_whatif(&terminal, whatif);
    return 0;
}
