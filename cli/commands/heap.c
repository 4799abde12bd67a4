#include "cli/commands.h"
#include "cli/load.h"
#include "cli/options.h"
#include "report/views/json/json.h"
#include "report/views/text/text.h"
#include "util/error.h"

int glh_heap_command(int argc, char **argv, GError **error)
{
    g_auto(glh_load) load = {.totals_only = true};
    g_autofree char *top_text = NULL;
    gboolean as_json = false;
    const GOptionEntry entries[] = {
        GLH_TOP_OPTION(&top_text),
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print everything as JSON"},
        {0}};
    g_autoptr(GOptionContext) context = g_option_context_new("[FILE...]");
    g_option_context_set_summary(
        context, "Charts live bytes over time, and lists the objects at the peak, those allocated\n"
                 "most often, and those that grow.");
    g_option_context_add_main_entries(context, entries, NULL);
    glh_load_add_options(&load, context);
    char **files = glh_parse_options(context, argc, argv, error);
    guint top = GLH_DEFAULT_TOP;
    if (!files || !glh_parse_top(top_text, &top, error))
        return GLH_EXIT_ERROR;
    if (load.phase || load.each_phase) {
        glh_fail(error, "the heap is not recorded by phase; choose a time with --from and --to");
        return GLH_EXIT_ERROR;
    }
    g_autoptr(glh_profile) profile = glh_load_profile(&load, files, error);
    if (!profile)
        return GLH_EXIT_ERROR;
    const struct glh_terminal terminal = glh_terminal_on(stdout);
    if (as_json)
        glh_json_print(glh_json_heap_view(profile));
    else
        glh_view_heap(&terminal, profile, top);
    return glh_load_status(profile, error);
}
