#include <unistd.h>

#include "cli/commands.h"
#include "cli/load.h"
#include "cli/options.h"
#include "cli/output_file.h"
#include "report/views/export/export.h"
#include "util/error.h"
#include "util/progress.h"

static const struct format {
    const char *name;
    glh_exporter *write;
    const char *readers;
    bool is_binary;
} formats[] = {
    {"callgrind", glh_export_callgrind, "lines and calls, for KCachegrind and callgrind_annotate"},
    {"cachegrind", glh_export_cachegrind, "lines, for cg_annotate"},
    {"massif", glh_export_massif, "the heap over time, for ms_print"},
    {"pprof", glh_export_pprof, "stacks with labels, for pprof and profiling stores", true},
    {"folded", glh_export_folded, "stacks that end in objects, for flame graphs"},
    {"csv", glh_export_csv, "objects, for a spreadsheet"},
};

static void describe_formats(GOptionContext *context)
{
    g_autoptr(GString) text = g_string_new("Formats:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        g_string_append_printf(text, "  %-11s %s\n", formats[i].name, formats[i].readers);
    g_option_context_set_description(context, text->str);
}

static const struct format *find_format(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (name && g_ascii_strcasecmp(name, formats[i].name) == 0)
            return &formats[i];
        g_string_append_printf(names, "%s%s", i ? ", " : "", formats[i].name);
    }
    if (name)
        glh_fail(error, "unknown format '%s'; --format takes one of %s", name, names->str);
    else
        glh_fail(error, "no format given; add --format with one of %s", names->str);
    return NULL;
}

/* No format has a place for them. Damaged files are named last, as errors. */
static void say_warnings(const glh_profile *profile)
{
    GLH_EACH (const struct glh_warning, warning, profile->warnings)
        if (!warning->is_note &&
            !g_strv_contains((const char *[]){"truncated", "left-out", NULL}, warning->kind))
            glh_say("warning: %s", warning->text);
}

static int export(const struct format *format, const glh_load *load, char **files,
                  const char *output, GError **error)
{
    if (format->is_binary && glh_outfile_is_stdout(output) && isatty(STDOUT_FILENO)) {
        glh_fail(error, "%s is not text, so cannot go to a terminal; add -o FILE", format->name);
        return GLH_EXIT_ERROR;
    }
    g_autoptr(glh_profile) profile = glh_load_profile(load, files, error);
    if (!profile || !glh_outfile_check_sources(output, profile, error))
        return GLH_EXIT_ERROR;
    g_autoptr(GString) bytes = g_string_new(NULL);
    glh_progress("writing the export");
    bool is_written = format->write(profile, bytes, error);
    glh_progress_end();
    if (!is_written) {
        /* What the format lacks may have been in the part that is lost. */
        if (glh_profile_is_damaged(profile)) {
            g_clear_error(error);
            return glh_load_status(profile, error);
        }
        g_prefix_error(error, "cannot export as %s: ", format->name);
        return GLH_EXIT_ERROR;
    }
    say_warnings(profile);
    return glh_outfile_write(output, bytes, error) ? glh_load_status(profile, error)
                                                   : GLH_EXIT_ERROR;
}

int glh_export_command(int argc, char **argv, GError **error)
{
    g_autofree char *name = NULL, *output = NULL;
    const GOptionEntry options[] = {
        {"format", 0, 0, G_OPTION_ARG_STRING, &name, "One of those below", "NAME"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Where to write (stdout)", "FILE"},
        {NULL},
    };
    g_auto(glh_load) load = {0};
    g_autoptr(GOptionContext) context = g_option_context_new("--format=NAME [FILE...]");
    g_option_context_set_summary(context, "Writes recordings in another viewer's format.");
    describe_formats(context);
    g_option_context_add_main_entries(context, options, NULL);
    glh_load_add_options(&load, context);
    char **files = glh_parse_options(context, argc, argv, error);
    if (!files)
        return GLH_EXIT_ERROR;
    const struct format *format = find_format(name, error);
    if (!format || !glh_outfile_check(output, files, error))
        return GLH_EXIT_ERROR;
    return export(format, &load, files, output, error);
}
