#include <math.h>

#include "cli/commands.h"
#include "cli/load.h"
#include "cli/options.h"
#include "report/views/json/json.h"
#include "report/views/text/text.h"
#include "util/error.h"

enum { CHANGES_SHOWN = 20 };

typedef struct request {
    glh_load load;
    char *limit_text, *top_text, *on_text;
    gboolean json;
    double limit_percent;
    enum glh_quantity on;
    guint top;
} request;

static void clear_request(request *wanted)
{
    glh_load_clear(&wanted->load);
    g_free(wanted->limit_text);
    g_free(wanted->top_text);
    g_free(wanted->on_text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(request, clear_request)

static bool parse_limit(request *wanted, GError **error)
{
    if (!wanted->limit_text)
        return true;
    char *end;
    wanted->limit_percent = g_ascii_strtod(g_strstrip(wanted->limit_text), &end);
    if (end > wanted->limit_text && (!*end || g_str_equal(end, "%")) &&
        isfinite(wanted->limit_percent) && wanted->limit_percent >= 0)
        return true;
    return glh_fail(error,
                    "bad value '%s' for --fail-above: expected a percentage such as 2 or 0.5",
                    wanted->limit_text);
}

static bool parse_on(request *wanted, GError **error)
{
    static const char *const names[GLH_DIFF_QUANTITIES] = {[GLH_DIFF_COST] = "cost",
                                                           [GLH_DIFF_PEAK_BYTES] = "peak",
                                                           [GLH_DIFF_LIVE_BYTES] = "live",
                                                           [GLH_DIFF_ALLOCATIONS] = "allocations"};
    if (wanted->on_text && !wanted->limit_text)
        return glh_fail(error, "--on chooses what a gate judges; add --fail-above=PERCENT");
    for (wanted->on = 0; wanted->on < GLH_DIFF_QUANTITIES; wanted->on++)
        if (names[wanted->on] &&
            g_ascii_strcasecmp(wanted->on_text ?: "cost", names[wanted->on]) == 0)
            return true;
    return glh_fail(error, "bad value '%s' for --on: expected cost, peak, live or allocations",
                    wanted->on_text);
}

static bool check_request(request *wanted, char **files, GError **error)
{
    if (g_strv_length(files) != 2)
        return glh_fail(error, "diff takes two recordings; write: glheap diff OLD.glh NEW.glh");
    if (wanted->load.each_phase)
        return glh_fail(error, "--phase needs a name here: --phase=NAME");
    return parse_limit(wanted, error) && parse_on(wanted, error) &&
           glh_parse_top(wanted->top_text, &wanted->top, error);
}

/* Returns the two files. */
static char **read_request(request *wanted, int argc, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"fail-above", 0, 0, G_OPTION_ARG_FILENAME, &wanted->limit_text,
         "Exit 1 if the total rose by more than this, and 2 if a run is incomplete", "PERCENT"},
        {"on", 0, 0, G_OPTION_ARG_FILENAME, &wanted->on_text,
         "The total to judge: cost (the default), peak, live or allocations", "WHAT"},
        GLH_TOP_OPTION(&wanted->top_text),
        {"json", 0, 0, G_OPTION_ARG_NONE, &wanted->json, "Print everything as JSON"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("OLD.glh NEW.glh");
    g_option_context_set_summary(
        context, "Shows how each object's cost, misses, allocations and peak bytes changed.");
    g_option_context_add_main_entries(context, entries, NULL);
    glh_load_add_options(&wanted->load, context);
    char **files = glh_parse_options(context, argc, argv, error);
    return files && check_request(wanted, files, error) ? files : NULL;
}

static int pass_gate(const glh_diff *diff, const glh_gate *gate)
{
    g_autofree char *verdict = glh_diff_verdict_text(diff, gate);
    fflush(stdout);
    glh_say("%s%s", verdict, gate->gap ? glh_load_remedy(gate->lacking, gate->gap) : "");
    return gate->verdict == GLH_GATE_NO_VERDICT ? GLH_EXIT_ERROR
           : gate->verdict == GLH_GATE_FAILED   ? GLH_EXIT_GATE
                                                : 0;
}

int glh_diff_command(int argc, char **argv, GError **error)
{
    g_auto(request) wanted = {.load.totals_only = true, .top = CHANGES_SHOWN};
    char **files = read_request(&wanted, argc, argv, error);
    g_autoptr(glh_profile) old = files ? glh_load_file(&wanted.load, files[0], error) : NULL;
    g_autoptr(glh_profile) new = old ? glh_load_file(&wanted.load, files[1], error) : NULL;
    g_autoptr(glh_diff) diff = new ? glh_diff_new(old, new, error) : NULL;
    if (!diff)
        return GLH_EXIT_ERROR;
    const struct glh_terminal terminal = glh_terminal_on(stdout);
    g_auto(glh_gate) gate = glh_gate_judge(diff, wanted.on, wanted.limit_percent);
    if (wanted.json)
        glh_json_print(glh_json_diff(diff, wanted.limit_text ? &gate : NULL));
    else
        glh_view_diff(&terminal, diff, wanted.top);
    if (glh_load_status(old, error) || glh_load_status(new, error))
        return GLH_EXIT_ERROR;
    return wanted.limit_text ? pass_gate(diff, &gate) : 0;
}
