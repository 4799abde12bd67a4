#include "cli/commands.h"
#include "cli/commands/leaks.h"
#include "cli/load.h"
#include "cli/options.h"
#include "report/analysis/build/leaks.h"
#include "report/analysis/profile/selection.h"
#include "report/views/json/json.h"
#include "report/views/text/text.h"
#include "util/error.h"
#include "util/progress.h"

enum { BY_OBJECT = GLH_GROUPING_COUNT, GROUPS_SHOWN = 20 };

typedef struct request {
    glh_load load;
    glh_leak_options leaks;
    char *by_text, *object, *top_text, *sort;
    const struct glh_sort_event *event;
    gboolean json;
    int by; /* enum glh_grouping, or BY_OBJECT */
    guint top;
} request;

static void clear_request(request *wanted)
{
    glh_load_clear(&wanted->load);
    glh_leak_options_clear(&wanted->leaks);
    g_free(wanted->by_text);
    g_free(wanted->object);
    g_free(wanted->sort);
    g_free(wanted->top_text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(request, clear_request)

static bool parse_by(request *wanted, GError **error)
{
    static const char *const names[] = {
        [GLH_BY_TYPE] = "type",         [GLH_BY_FIELD] = "field",   [GLH_BY_LINE] = "line",
        [GLH_BY_FUNCTION] = "function", [GLH_BY_THREAD] = "thread", [GLH_BY_PHASE] = "phase",
        [GLH_BY_RANK] = "rank",         [BY_OBJECT] = "object",
    };
    for (wanted->by = 0; wanted->by <= BY_OBJECT; wanted->by++)
        if (g_ascii_strcasecmp(wanted->by_text ? wanted->by_text : "object", names[wanted->by]) ==
            0)
            return true;
    return glh_fail(error,
                    "bad value '%s' for --by: expected object, type, field, line, function, "
                    "thread, phase or rank",
                    wanted->by_text);
}

static bool check_request(request *wanted, GError **error)
{
    if (!parse_by(wanted, error) || !glh_leak_options_read(&wanted->leaks, error))
        return false;
    if (wanted->object && wanted->by != BY_OBJECT)
        return glh_fail(error,
                        "--object shows an object's fields and lines already; leave out --by");
    if (wanted->load.each_phase &&
        (wanted->object || (wanted->by != BY_OBJECT && wanted->by != GLH_BY_PHASE)))
        return glh_fail(error, "with --by or --object, --phase needs a name: --phase=NAME");
    if (wanted->sort && (wanted->object || wanted->load.each_phase))
        return glh_fail(error,
                        "--sort goes with --by and --phase=NAME, but not with --object or --phase");
    wanted->top = wanted->by == BY_OBJECT ? GLH_DEFAULT_TOP : GROUPS_SHOWN;
    return glh_parse_top(wanted->top_text, &wanted->top, error);
}

/* Returns the files. */
static char **read_request(request *wanted, int argc, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"by", 0, 0, G_OPTION_ARG_FILENAME, &wanted->by_text,
         "Rank by object, type, field, line, function, thread, phase or rank", "WHAT"},
        {"object", 0, 0, G_OPTION_ARG_FILENAME, &wanted->object,
         "Show one object in full, by its name or its FILE:LINE", "NAME"},
        {"sort", 0, 0, G_OPTION_ARG_FILENAME, &wanted->sort,
         "Rank a simulation by this, such as instructions or l1-misses", "EVENT"},
        GLH_TOP_OPTION(&wanted->top_text),
        {"json", 0, 0, G_OPTION_ARG_NONE, &wanted->json, "Print everything as JSON"},
        {"fail-on-leak", 0, 0, G_OPTION_ARG_NONE, &wanted->leaks.fail,
         "Exit 1 if a block was lost; needs record --leaks"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("[FILE...]");
    g_option_context_set_summary(context,
                                 "Lists the data structures that cost most, and what to change.\n"
                                 "With no FILE it takes the newest run here; several are merged.");
    g_option_context_add_main_entries(context, entries, NULL);
    glh_leak_options_add(&wanted->leaks, context);
    glh_load_add_options(&wanted->load, context);
    char **files = glh_parse_options(context, argc, argv, error);
    return files && check_request(wanted, error) ? files : NULL;
}

static void print_json(const glh_profile *profile, const GPtrArray *chosen)
{
    glh_progress("writing the JSON");
    json_t *whole = glh_json_profile_with(profile, chosen ?: profile->objects);
    glh_progress_end();
    glh_json_print(whole);
}

static void print_chosen(const struct glh_terminal *terminal, const glh_profile *profile,
                         const GPtrArray *chosen, guint top)
{
    if (chosen->len > 1)
        glh_paragraph(terminal, GLH_PLAIN, "Objects  ",
                      "%u match, costliest first; --object=NAME@FILE:LINE picks one", chosen->len);
    for (guint i = 0; i < MIN(chosen->len, top); i++)
        glh_view_object(terminal, profile, chosen->pdata[i], top);
}

static void print_text(const request *wanted, const glh_profile *profile, const GPtrArray *chosen)
{
    const struct glh_terminal terminal = glh_terminal_on(stdout);
    if (!chosen && !wanted->event && !wanted->load.each_phase && wanted->by == BY_OBJECT) {
        glh_view_report(&terminal, profile, wanted->top);
        return;
    }
    glh_view_summary(&terminal, profile);
    if (chosen)
        print_chosen(&terminal, profile, chosen, wanted->top);
    else if (wanted->event)
        glh_view_ranking(&terminal, profile, wanted->event, wanted->by, wanted->top);
    else if (wanted->load.each_phase)
        glh_view_phases(&terminal, profile, wanted->top);
    else
        glh_view_groups(&terminal, profile, wanted->by, wanted->top);
    glh_view_notes(&terminal, profile);
}

static bool sort(request *wanted, glh_profile *profile, GError **error)
{
    wanted->event = glh_sort_event_named(profile, wanted->sort, error);
    if (!wanted->event)
        return false;
    if (wanted->event->need != GLH_NEEDS_DATA && wanted->by_text && wanted->by != GLH_BY_LINE &&
        wanted->by != GLH_BY_FUNCTION && wanted->by != GLH_BY_THREAD)
        return glh_fail(error, "--sort=%s is counted only by line, function and thread",
                        wanted->sort);
    glh_profile_sort(profile, wanted->event);
    return true;
}

int glh_report_command(int argc, char **argv, GError **error)
{
    g_auto(request) wanted = {0};
    char **files = read_request(&wanted, argc, argv, error);
    g_autoptr(glh_profile) profile = files ? glh_load_profile(&wanted.load, files, error) : NULL;
    if (!profile || (wanted.sort && !sort(&wanted, profile, error)))
        return GLH_EXIT_ERROR;
    glh_leaks_suppress(profile, wanted.leaks.patterns);
    g_autoptr(GPtrArray) chosen = NULL;
    if (wanted.object && !(chosen = glh_select_objects(profile, wanted.object, error)))
        return GLH_EXIT_ERROR;
    if (wanted.json)
        print_json(profile, chosen);
    else
        print_text(&wanted, profile, chosen);
    int status = glh_load_status(profile, error);
    return !status && wanted.leaks.fail ? glh_leaks_gate(profile, error) : status;
}
