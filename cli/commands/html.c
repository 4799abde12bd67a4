#include "report/views/html/html.h"

#include "cli/commands.h"
#include "cli/load.h"
#include "cli/options.h"
#include "cli/output_file.h"
#include "util/error.h"
#include "util/progress.h"

static int write_page(const glh_load *load, char **files, glh_sources *sources, const char *output,
                      GError **error)
{
    g_autoptr(glh_profile) measured = NULL, simulated = NULL;
    if (!glh_load_both(load, files, &measured, &simulated, error) ||
        !glh_outfile_check_sources(output, measured ?: simulated, error))
        return GLH_EXIT_ERROR;
    glh_progress("writing the page");
    g_autoptr(GString) page = glh_html_page(measured, simulated, sources, error);
    glh_progress_end();
    if (!page || !glh_outfile_write(output, page, error))
        return GLH_EXIT_ERROR;
    if (!glh_outfile_is_stdout(output))
        glh_say("wrote %s; open it in a browser", output);
    if (measured && simulated)
        glh_load_status(measured, error);
    return glh_load_status(simulated ?: measured, error);
}

int glh_html_command(int argc, char **argv, GError **error)
{
    g_autofree char *given = NULL;
    gboolean no_source = false;
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &given, "Where to write (glheap.html)", "PAGE"},
        {"no-source", 0, 0, G_OPTION_ARG_NONE, &no_source, "Leave the program's source out"},
        {NULL},
    };
    g_auto(glh_load) load = {0};
    __attribute__((cleanup(glh_source_search_clear))) struct glh_source_search search = {0};
    g_autoptr(GOptionContext) context = g_option_context_new("[FILE...]");
    g_option_context_set_summary(context, "Writes one page that works offline and can be mailed.");
    g_option_context_set_description(
        context, "Given measured and simulated recordings, the page also sets them side by side.");
    g_option_context_add_main_entries(context, options, NULL);
    glh_source_search_add_options(&search, context);
    glh_load_add_options(&load, context);
    char **files = glh_parse_options(context, argc, argv, error);
    if (!files)
        return GLH_EXIT_ERROR;
    const char *output = given ? given : "glheap.html";
    g_autoptr(glh_sources) sources = glh_sources_new(&search, error);
    if (!sources || !glh_outfile_check(output, files, error))
        return GLH_EXIT_ERROR;
    return write_page(&load, files, no_source ? NULL : sources, output, error);
}
