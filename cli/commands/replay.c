#include <unistd.h>

#include "cli/commands.h"
#include "cli/launch/sim_caches.h"
#include "cli/options.h"
#include "cli/output_file.h"
#include "cli/pack.h"
#include "import/trace/trace.h"
#include "report/views/json/json.h"
#include "report/views/text/text.h"
#include "util/error.h"
#include "util/progress.h"

#define RECORDING_BYTES (1ULL << 30)

static void show_progress(uint64_t lines)
{
    glh_progress("replayed %s lines", glh_count(lines).text);
}

static bool print_report(const char *trace, GBytes *bytes, bool as_json, guint top, GError **error)
{
    g_autoptr(glh_recording) recording = glh_recording_parse(trace, bytes, error);
    g_autoptr(glh_profile) profile =
        recording ? glh_profile_of(recording, &(struct glh_run_window){0}, error) : NULL;
    if (!profile)
        return false;
    struct glh_terminal terminal = glh_terminal_on(stdout);
    if (as_json)
        glh_json_print(glh_json_profile(profile));
    else
        glh_view_report(&terminal, profile, top);
    return true;
}

/* NULL unless the words name one trace, or none while stdin is a pipe or a file. */
static const char *trace_in(char **words, GError **error)
{
    if (words[0] ? !words[1] : !isatty(STDIN_FILENO))
        return words[0] ? words[0] : "-";
    glh_fail(error, "give one trace, or - for stdin: glheap replay TRACE");
    return NULL;
}

int glh_replay_command(int argc, char **argv, GError **error)
{
    g_autofree char *output_path = NULL, *top_text = NULL;
    gboolean as_json = false;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path, "Keep the recording in FILE",
         "FILE"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the report as JSON"},
        GLH_TOP_OPTION(&top_text),
        {0}};
    g_autoptr(GOptionContext) context = g_option_context_new("TRACE");
    g_option_context_set_summary(
        context,
        "Simulates the caches on a Gleipnir, Lackey or Dinero trace, and prints the report.");
    g_option_context_set_description(context, "TRACE may be compressed with zstd, or - for stdin.");
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(glh_cache_options) caches = {0};
    glh_cache_options_add(&caches, context);

    char **words = glh_parse_options(context, argc, argv, error);
    const char *trace = words ? trace_in(words, error) : NULL;
    struct glh_geometry geometry;
    guint top = GLH_DEFAULT_TOP;
    if (!trace || !glh_outfile_check_spares(output_path, words, error) ||
        !glh_parse_top(top_text, &top, error) ||
        !glh_cache_options_geometry(&caches, &geometry, error))
        return GLH_EXIT_ERROR;
    show_progress(0);
    g_autoptr(glh_output) output = glh_output_new(RECORDING_BYTES);
    bool is_whole =
        glh_replay_trace(trace, &geometry, caches.explain, show_progress, output, error);
    glh_progress_end();
    if (!is_whole)
        return GLH_EXIT_ERROR;
    g_autoptr(GBytes) bytes = glh_output_finish(output);
    /* A closed pipe must not cost the recording, nor a bad -o the report. */
    bool is_saved = !output_path || glh_pack_to(output_path, bytes, NULL, error);
    return print_report(trace, bytes, as_json, top, is_saved ? error : NULL) && is_saved
               ? 0
               : GLH_EXIT_ERROR;
}
