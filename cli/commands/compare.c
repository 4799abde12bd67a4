#include "report/views/text/text.h"

#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/launch/counters.h"
#include "cli/launch/rerun.h"
#include "cli/load.h"
#include "cli/options.h"
#include "report/views/json/json.h"
#include "util/error.h"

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
    gboolean json, is_plain;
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
        {"timing", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &wanted->is_plain,
         "Simulate with the timing model (the default)"},
        {"no-timing", 0, 0, G_OPTION_ARG_NONE, &wanted->is_plain,
         "Simulate with a fixed cost for each level"},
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

static bool run(const request *wanted, const char *command, const char *output, GError **error)
{
    g_autoptr(GPtrArray) options = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(passed); i++)
        if (wanted->values[i] && strcmp(passed[i].command, command) == 0)
            g_ptr_array_add(options, g_strdup_printf("--%s=%s", passed[i].name, wanted->values[i]));
    if (strcmp(command, "sim") == 0 && !wanted->is_plain)
        g_ptr_array_add(options, g_strdup("--timing"));
    return glh_run_subcommand(command, options, output, wanted->command, error);
}

static bool run_both(request *wanted, GError **error)
{
    g_autofree char *program = g_path_get_basename(wanted->command[0]);
    if (!wanted->prefix)
        wanted->prefix = g_strdup_printf("glheap.%.100s.%d", program, getpid());
    wanted->made[0] = g_strconcat(wanted->prefix, ".measured.glh", NULL);
    wanted->made[1] = g_strconcat(wanted->prefix, ".simulated.glh", NULL);
    struct glh_input_mark input = glh_input_mark();
    return run(wanted, "sim", wanted->made[1], error) && glh_input_rewind(input, error) &&
           run(wanted, "record", wanted->made[0], error);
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
