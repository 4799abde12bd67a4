#include "report/views/text/text.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/launch/counters.h"
#include "cli/load.h"
#include "cli/options.h"
#include "report/views/json/json.h"
#include "util/error.h"
#include "util/words.h"

enum { ROWS_SHOWN = 15 };

/* The options that are passed on to the two runs. */
static const struct {
    const char *command, *name, *placeholder, *help;
} passed[] = {
    {"record", "source", "NAME", "Measure with this source, as for record"},
    {"record", "rate", "HZ", "Samples a second of CPU time"},
    {"record", "min-latency", "CYCLES", "Sample only loads that take this long"},
    {"sim", "l1", "SIZE,WAYS,LINE", "Simulate this L1 cache, as for sim"},
    {"sim", "l2", "SIZE,WAYS,LINE", "Simulate this L2 cache"},
    {"sim", "l3", "SIZE,WAYS,LINE", "Simulate this L3 cache"},
    {"sim", "tlb", "ENTRIES,WAYS,PAGE", "Simulate this TLB"},
};

typedef struct request {
    glh_load load;
    gboolean json;
    char *prefix, *top_text, *values[G_N_ELEMENTS(passed)];
    guint top;
    char **command; /* or NULL */
    char *made[3];  /* the recordings of `command` */
} request;

static void clear_request(request *wanted)
{
    glh_load_clear(&wanted->load);
    g_free(wanted->prefix);
    g_free(wanted->top_text);
    for (size_t i = 0; i < G_N_ELEMENTS(passed); i++)
        g_free(wanted->values[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(wanted->made); i++)
        g_free(wanted->made[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(request, clear_request)

static GOptionContext *new_context(request *wanted)
{
    GOptionContext *context =
        g_option_context_new("(-- PROGRAM [ARGUMENT...] | MEASURED.glh SIMULATED.glh)");
    g_option_context_set_summary(context, "Sets a measurement beside a simulation, object by "
                                          "object, and explains where they differ.");
    g_option_context_set_description(
        context, "A PROGRAM runs twice, simulated and then natively, and its standard output is\n"
                 "dropped. The two recordings are kept.");
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &wanted->json, "Print everything as JSON"},
        {"top", 0, 0, G_OPTION_ARG_FILENAME, &wanted->top_text, "Rows: a count, or all", "N"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &wanted->prefix,
         "Write NAME.measured.glh and NAME.simulated.glh", "NAME"},
        {0}};
    g_option_context_add_main_entries(context, entries, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(passed); i++)
        g_option_context_add_main_entries(
            context,
            (GOptionEntry[]){{passed[i].name, 0, 0, G_OPTION_ARG_FILENAME, &wanted->values[i],
                              passed[i].help, passed[i].placeholder},
                             {0}},
            NULL);
    glh_load_add_options(&wanted->load, context);
    return context;
}

/* The measurement runs last, so its options are checked before the long simulation. */
static bool check_passed(const request *wanted, GError **error)
{
    struct glh_settings settings = GLH_DEFAULT_SETTINGS;
    for (size_t i = 0; i < G_N_ELEMENTS(passed); i++) {
        const char *value = wanted->values[i];
        if (value && !wanted->command)
            return glh_fail(error,
                            "--%s is for running a program, and cannot change a recording; "
                            "leave it out",
                            passed[i].name);
        for (const struct glh_option *option = glh_options; value && option->name; option++)
            if (strcmp(option->name, passed[i].name) == 0 &&
                !glh_option_parse(option, value, &settings))
                return glh_fail(error, "bad value '%s' for --%s: expected %s", value, option->name,
                                option->expected);
    }
    return !wanted->command || glh_source_check(&settings, error);
}

/* Returns the files that were named. */
static char **read_request(request *wanted, int argc, char **argv, GError **error)
{
    int ours = 1;
    while (ours < argc && strcmp(argv[ours], "--") != 0)
        ours++;
    wanted->command = ours + 1 < argc ? argv + ours + 1 : NULL;
    wanted->top = ROWS_SHOWN;
    g_autoptr(GOptionContext) context = new_context(wanted);
    char **files = glh_parse_options(context, ours, argv, error);
    if (!files || !glh_parse_top(wanted->top_text, &wanted->top, error))
        return NULL;
    if (wanted->command ? files[0] != NULL : g_strv_length(files) < 2) {
        glh_fail(error, "compare takes either `-- PROGRAM` or two recordings, one measured and one "
                        "simulated");
        return NULL;
    }
    return check_passed(wanted, error) ? files : NULL;
}

static char **words_for(const request *wanted, const char *command, const char *output)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autoptr(GString) pattern = g_string_new(output);
    g_string_replace(pattern, "%", "%%", 0);
    GLH_ADD_WORDS(words, "/proc/self/exe", command, "-o", pattern->str);
    for (size_t i = 0; i < G_N_ELEMENTS(passed); i++) {
        if (wanted->values[i] && strcmp(passed[i].command, command) == 0) {
            g_autofree char *option = g_strdup_printf("--%s=%s", passed[i].name, wanted->values[i]);
            g_strv_builder_add(words, option);
        }
    }
    g_strv_builder_add(words, "--");
    glh_add_words(words, (const char **)wanted->command);
    return g_strv_builder_end(words);
}

static uint64_t run_in(const char *path)
{
    g_autoptr(glh_recording) recording = glh_recording_open_definitions(path);
    return recording ? recording->header.run_id : 0;
}

/* Runs `record` or `sim`. If that writes no recording it has said why, and `error` stays unset. */
static bool run(const request *wanted, const char *command, const char *output, GError **error)
{
    g_auto(GStrv) words = words_for(wanted, command, output);
    uint64_t old_run = run_in(output);
    int status;
    if (!g_spawn_sync(NULL, words, NULL,
                      G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_CHILD_INHERITS_STDIN |
                          G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                      NULL, NULL, NULL, NULL, &status, error) ||
        run_in(output) == old_run)
        return false;
    if (WIFSIGNALED(status))
        return glh_fail(error,
                        "%s did not run to its end under `glheap %s`, so nothing is compared",
                        wanted->command[0], command);
    if (WEXITSTATUS(status))
        glh_say("%s exited with status %d under `glheap %s`", wanted->command[0],
                WEXITSTATUS(status), command);
    return true;
}

static bool input_is_used_up(int patience_ms)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    return poll(&input, 1, patience_ms) == 1 && input.revents == POLLHUP;
}

static bool run_both(request *wanted, GError **error)
{
    g_autofree char *program = g_path_get_basename(wanted->command[0]);
    if (!wanted->prefix)
        wanted->prefix = g_strdup_printf("glheap.%.100s.%d", program, getpid());
    wanted->made[0] = g_strconcat(wanted->prefix, ".measured.glh", NULL);
    wanted->made[1] = g_strconcat(wanted->prefix, ".simulated.glh", NULL);
    off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    bool had_no_input = input_is_used_up(100);
    if (!run(wanted, "sim", wanted->made[1], error))
        return false;
    if (input_start >= 0)
        lseek(STDIN_FILENO, input_start, SEEK_SET);
    else if (!had_no_input && input_is_used_up(0))
        return glh_fail(error,
                        "the first run used up the piped input, and the second needs it too; "
                        "redirect it from a file, with <");
    return run(wanted, "record", wanted->made[0], error);
}

static int compare(const request *wanted, const glh_profile *measured, const glh_profile *simulated,
                   GError **error)
{
    if ((!measured || !simulated) && glh_load_status(measured ?: simulated, error))
        return GLH_EXIT_ERROR;
    g_autoptr(glh_comparison) comparison =
        glh_compare(measured ?: simulated, simulated ?: measured, error);
    if (!comparison)
        return GLH_EXIT_ERROR;
    const struct glh_terminal terminal = glh_terminal_on(stdout);
    if (wanted->json)
        glh_json_print(glh_json_comparison(comparison));
    else
        glh_view_comparison(&terminal, comparison, wanted->top);
    glh_load_status(measured, error);
    return glh_load_status(simulated, error);
}

int glh_compare_command(int argc, char **argv, GError **error)
{
    g_auto(request) wanted = {0};
    char **files = read_request(&wanted, argc, argv, error);
    if (!files || (wanted.command && !run_both(&wanted, error)))
        return GLH_EXIT_ERROR;
    g_autoptr(glh_profile) measured = NULL;
    g_autoptr(glh_profile) simulated = NULL;
    if (!glh_load_both(&wanted.load, wanted.command ? wanted.made : files, &measured, &simulated,
                       error))
        return GLH_EXIT_ERROR;
    return compare(&wanted, measured, simulated, error);
}
