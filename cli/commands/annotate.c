#include "cli/commands.h"
#include "cli/load.h"
#include "cli/options.h"
#include "report/analysis/profile/selection.h"
#include "report/views/text/text.h"
#include "util/error.h"

enum { LINES_SHOWN = 20, CONTEXT_LINES = 3 };

typedef struct request {
    glh_load load;
    struct glh_source_search search;
    char *object, *top_text, *sort;
    gboolean by_instruction;
    int context;
} request;

static void clear_request(request *wanted)
{
    glh_load_clear(&wanted->load);
    glh_source_search_clear(&wanted->search);
    g_free(wanted->object);
    g_free(wanted->sort);
    g_free(wanted->top_text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(request, clear_request)

/* Returns the files. */
static char **read_request(request *wanted, int argc, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"object", 0, 0, G_OPTION_ARG_FILENAME, &wanted->object,
         "Only this object, by its name or its FILE:LINE", "NAME"},
        {"context", 'C', 0, G_OPTION_ARG_INT, &wanted->context,
         "Lines before and after each costly one (default: 3)", "N"},
        {"sort", 0, 0, G_OPTION_ARG_FILENAME, &wanted->sort,
         "Show and rank by this event of a simulation, as in report", "EVENT"},
        {"asm", 0, 0, G_OPTION_ARG_NONE, &wanted->by_instruction,
         "Show machine instructions in place of source lines"},
        GLH_TOP_OPTION(&wanted->top_text),
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("[FILE...]");
    g_option_context_set_summary(
        context,
        "Prints the costliest source lines, with the objects and fields that each touches.");
    g_option_context_add_main_entries(context, entries, NULL);
    glh_source_search_add_options(&wanted->search, context);
    glh_load_add_options(&wanted->load, context);
    char **files = glh_parse_options(context, argc, argv, error);
    if (files && wanted->context < 0)
        glh_fail(error, "bad value '%d' for --context: expected 0 or more", wanted->context);
    else if (files && wanted->load.each_phase)
        glh_fail(error, "--phase needs a name here: --phase=NAME");
    else
        return files;
    return NULL;
}

int glh_annotate_command(int argc, char **argv, GError **error)
{
    g_auto(request) wanted = {.context = CONTEXT_LINES};
    char **files = read_request(&wanted, argc, argv, error);
    guint top = LINES_SHOWN;
    if (!files || !glh_parse_top(wanted.top_text, &top, error))
        return GLH_EXIT_ERROR;
    g_autoptr(glh_sources) sources = glh_sources_new(&wanted.search, error);
    g_autoptr(glh_profile) profile = sources ? glh_load_profile(&wanted.load, files, error) : NULL;
    if (!profile)
        return GLH_EXIT_ERROR;
    g_autoptr(GPtrArray) chosen = NULL;
    if (wanted.object && !(chosen = glh_select_objects(profile, wanted.object, error)))
        return GLH_EXIT_ERROR;
    struct glh_annotation annotation = {sources, chosen, top, wanted.context};
    if (wanted.sort && !(annotation.event = glh_sort_event_named(profile, wanted.sort, error)))
        return GLH_EXIT_ERROR;
    const struct glh_terminal terminal = glh_terminal_on(stdout);
    glh_view_summary(&terminal, profile);
    (wanted.by_instruction ? glh_view_disassembly : glh_view_annotation)(&terminal, profile,
                                                                         &annotation);
    return glh_load_status(profile, error);
}
