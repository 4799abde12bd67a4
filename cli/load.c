#include "cli/load.h"

#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "format/settings.h"
#include "report/analysis/build/prescan.h"
#include "report/read/runs.h"
#include "report/symbols/binary/search.h"
#include "util/error.h"
#include "util/progress.h"
#include "util/words.h"

void glh_load_clear(glh_load *load)
{
    g_free(load->from);
    g_free(load->to);
    g_free(load->phase);
    g_free(load->misread);
}

/* The name is optional, so in `--phase run.glh` the parser takes the file for it. */
static gboolean take_phase(const char *option, const char *value, void *data, GError **error)
{
    (void)option, (void)error;
    glh_load *load = data;
    bool is_file = value && g_str_has_suffix(value, ".glh");
    char **kept = is_file ? &load->misread : &load->phase;
    g_free(*kept);
    *kept = g_strdup(value);
    load->each_phase = !load->phase;
    return true;
}

static gboolean take_sysroot(const char *option, const char *folder, void *unused G_GNUC_UNUSED,
                             GError **error)
{
    glh_search_under(folder);
    return g_file_test(folder, G_FILE_TEST_IS_DIR) ||
           glh_fail(error, "%s needs a folder, and %s is none", option, folder);
}

void glh_add_sysroot_option(GOptionContext *context)
{
    static const GOptionEntry entries[] = {
        {"sysroot", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take_sysroot,
         "Also seek binaries and debug files under DIR, such as a container's root", "DIR"},
        {NULL}};
    g_option_context_add_main_entries(context, entries, NULL);
}

void glh_load_add_options(glh_load *load, GOptionContext *context)
{
    const GOptionEntry entries[] = {
        {"from", 0, G_OPTION_FLAG_IN_MAIN, G_OPTION_ARG_STRING, &load->from,
         "Only samples from this time after the start on, such as 2 or 1.5s or 10m", "TIME"},
        {"to", 0, G_OPTION_FLAG_IN_MAIN, G_OPTION_ARG_STRING, &load->to,
         "Only samples before this time", "TIME"},
        {"phase", 0, G_OPTION_FLAG_IN_MAIN | G_OPTION_FLAG_OPTIONAL_ARG | G_OPTION_FLAG_FILENAME,
         G_OPTION_ARG_CALLBACK, take_phase,
         "Only this phase of the program; with no name, each phase apart", "NAME"},
        {"alone", 0, G_OPTION_FLAG_IN_MAIN, G_OPTION_ARG_NONE, &load->alone,
         "Only the files named, without the other processes of their runs", NULL},
        {NULL}};
    GOptionGroup *group = g_option_group_new(
        "part", "The part of the run:", "Show how to choose a part of the run", load, NULL);
    g_option_group_add_entries(group, entries);
    g_option_context_add_group(context, group);
    glh_add_sysroot_option(context);
}

static bool parse_time(const char *option, const char *text, uint64_t *ns, GError **error)
{
    return !text || glh_value_parse(GLH_VALUE_TIME, text, ns) ||
           glh_fail(error, "bad value '%s' for --%s; expected a time such as 2, 1.5s, 500ms or 10m",
                    text, option);
}

static bool parse_window(const glh_load *load, struct glh_run_window *window, GError **error)
{
    *window = (struct glh_run_window){
        .phase = load->phase, .alone = load->alone, .totals_only = load->totals_only};
    if (!parse_time("from", load->from, &window->from_ns, error) ||
        !parse_time("to", load->to, &window->to_ns, error))
        return false;
    return !load->to || window->to_ns > window->from_ns ||
           glh_fail(error, "--to=%s is not after --from=%s, which leaves nothing; raise it",
                    load->to, load->from ?: "0");
}

#define READING "reading the recording and naming its objects"

static GPtrArray *find_files(const glh_load *load, char *const *files, GError **error)
{
    glh_progress(READING);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    if (load->misread)
        g_strv_builder_add(names, load->misread);
    glh_add_words(names, (const char **)files + (g_strcmp0(files[0], "--") == 0));
    g_auto(GStrv) given = g_strv_builder_end(names);
    g_auto(GStrv) newest = given[0] ? NULL : glh_newest_run(error);
    return given[0] || newest ? glh_run_files(newest ?: given, !load->alone) : NULL;
}

static void show_progress(size_t done, size_t count)
{
    if (count > 1)
        glh_progress("merging recording %zu of %zu", done + 1, count);
}

static glh_profile *load_paths(const glh_load *load, const GPtrArray *paths, GError **error)
{
    struct glh_run_window window;
    if (!parse_window(load, &window, error))
        return NULL;
    glh_progress(READING);
    glh_profile *profile = glh_profile_load(paths, &window, show_progress, error);
    glh_progress_end();
    return profile;
}

static const glh_load whole_run;

glh_profile *glh_load_profile(const glh_load *load, char *const *files, GError **error)
{
    load = load ?: &whole_run;
    g_autoptr(GPtrArray) paths = find_files(load, files, error);
    return paths ? load_paths(load, paths, error) : NULL;
}

glh_profile *glh_load_file(const glh_load *load, const char *file, GError **error)
{
    return glh_load_profile(load, (char *[]){"--", (char *)file, NULL}, error);
}

static void sort_by_source(const GPtrArray *paths, GPtrArray *measured, GPtrArray *simulated)
{
    g_autoptr(GPtrArray) unreadable = g_ptr_array_new();
    GLH_EACH_POINTER (char, path, paths) {
        g_autoptr(glh_recording) recording = glh_prescan_open(path, NULL);
        g_ptr_array_add(!recording                                           ? unreadable
                        : glh_source(glh_source_of(recording))->is_simulated ? simulated
                                                                             : measured,
                        path);
    }
    g_ptr_array_extend(measured->len || !simulated->len ? measured : simulated, unreadable, NULL,
                       NULL);
}

bool glh_load_both(const glh_load *load, char *const *files, glh_profile **measured,
                   glh_profile **simulated, GError **error)
{
    load = load ?: &whole_run;
    g_autoptr(GPtrArray) paths = find_files(load, files, error);
    if (!paths)
        return false;
    g_autoptr(GPtrArray) measurements = g_ptr_array_new();
    g_autoptr(GPtrArray) simulations = g_ptr_array_new();
    sort_by_source(paths, measurements, simulations);
    if (measurements->len) {
        *measured = load_paths(load, measurements, error);
        if (!*measured)
            return false;
    }
    /* A simulation runs at another pace, so a measurement's times mean nothing in it. */
    if (simulations->len)
        *simulated =
            load_paths(*measured ? &(glh_load){.phase = load->phase, .alone = load->alone} : load,
                       simulations, error);
    return !simulations->len || *simulated;
}

int glh_load_status(const glh_profile *profile, GError **error)
{
    GLH_EACH (const struct glh_gap, gap, profile->gaps) {
        if (!gap->is_damage)
            continue;
        fflush(stdout);
        if (*error)
            glh_say("%s", (*error)->message);
        g_clear_error(error);
        glh_fail(error, "%s", gap->text);
    }
    return *error ? GLH_EXIT_ERROR : 0;
}

const char *glh_load_remedy(const glh_profile *profile, const struct glh_gap *gap)
{
    bool is_elsewhere = gap->process != (const void *)profile->processes->data;
    return is_elsewhere && !profile->window.alone ? "; --alone judges only the files named" : "";
}
