#include <glib/gstdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/commands/doctor_known.h"
#include "cli/launch/counters.h"
#include "cli/load.h"
#include "cli/options.h"
#include "cli/signals.h"
#include "report/read/recording.h"
#include "report/views/common/terminal.h"
#include "util/error.h"
#include "util/progress.h"
#include "util/words.h"

enum verdict { WORKS, UNAVAILABLE, WRONG };

struct doctor {
    struct glh_terminal terminal;
    char *glheap;    /* this executable */
    char *recording; /* a temporary file */
};

static void tell(const struct doctor *doctor, const char *subject, enum verdict verdict,
                 const char *text)
{
    static const char *const words[] = {"works", "unavailable", "WRONG"};
    static const enum glh_style styles[] = {GLH_GOOD, GLH_PLAIN, GLH_BAD};
    g_autofree char *lead = g_strdup_printf("%-7s %-12s ", subject, words[verdict]);
    glh_progress_end();
    glh_paragraph(&doctor->terminal, styles[verdict], lead, "%s", text);
    fflush(doctor->terminal.stream);
}

static void add_detail(const struct doctor *doctor, const char *text)
{
    if (*text)
        glh_paragraph(&doctor->terminal, GLH_DIM, "                     ", "%s", text);
}

/* The user's own settings would change the answer. */
static char **clean_environment(void)
{
    char **environment = g_get_environ();
    for (const struct glh_option *option = glh_options; option->name; option++)
        environment = g_environ_unsetenv(environment, option->variable);
    return environment;
}

/* Goes through the command that a user would type. Fails with the first line that it printed. */
static bool record_known_program(const struct doctor *doctor, enum glh_source source,
                                 GError **error)
{
    g_autofree char *source_option = g_strconcat("--source=", glh_source_name(source), NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, doctor->glheap);
    if (source == GLH_SOURCE_SIM)
        g_strv_builder_add(builder, "sim");
    else
        GLH_ADD_WORDS(builder, "record", source_option);
    GLH_ADD_WORDS(builder, "-o", doctor->recording, "--", doctor->glheap, "doctor",
                  "--known-program", glh_source_name(source));
    g_auto(GStrv) command = g_strv_builder_end(builder), environment = clean_environment();
    g_autofree char *said = NULL;
    int status;
    if (!g_spawn_sync(NULL, command, environment, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
                      &said, &status, error))
        return false;
    if (status == 0)
        return true;
    const char *cause = g_str_has_prefix(said, "glheap: ") ? said + strlen("glheap: ") : said;
    return glh_fail(error, "%.*s", (int)strcspn(cause, "\n"), cause);
}

static char *describe_totals(const glh_profile *profile)
{
    GString *text = g_string_new(NULL);
    GLH_EACH (struct glh_metadata, counter, profile->counters) {
        if (!counter->text)
            g_string_append_printf(text, text->len ? ", %s" : "%s", counter->key);
    }
    return g_string_free(text, false);
}

static void tell_totals(const struct doctor *doctor, const glh_profile *profile)
{
    g_autofree char *counted = describe_totals(profile);
    const char *why_not = "";
    GLH_EACH (struct glh_metadata, counter, profile->counters)
        why_not = counter->text ?: why_not;
    tell(doctor, "totals", *counted ? WORKS : UNAVAILABLE, *counted ? counted : why_not);
    if (*counted && *why_not) {
        g_autofree char *rest = g_strconcat("The others are left out: ", why_not, NULL);
        add_detail(doctor, rest);
    }
}

static void tell_high_rates(const struct doctor *doctor)
{
    struct glh_settings settings = GLH_DEFAULT_SETTINGS;
    settings.source = GLH_SOURCE_TIMER;
    settings.rate = 2000;
    struct glh_sampling_status status;
    glh_source_try(&settings, &status);
    tell(doctor, "--rate", status.rate == settings.rate ? WORKS : UNAVAILABLE,
         *status.note ? status.note : "The timer can run faster than the kernel's tick.");
}

static void remove_recordings(const struct doctor *doctor)
{
    g_autofree char *folder = g_path_get_dirname(doctor->recording);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_unlink(path);
    }
}

static enum verdict check_answer(const struct doctor *doctor, enum glh_source source)
{
    const char *name = glh_source_name(source);
    g_autoptr(GError) error = NULL;
    bool recorded = record_known_program(doctor, source, &error);
    g_autoptr(glh_profile) profile =
        recorded ? glh_load_file(NULL, doctor->recording, &error) : NULL;
    remove_recordings(doctor);
    if (!profile) { /* only `sim` itself knows whether Valgrind is there */
        enum verdict verdict = source == GLH_SOURCE_SIM && !recorded ? UNAVAILABLE : WRONG;
        tell(doctor, name, verdict, *error->message ? error->message : "the test program died");
        return verdict;
    }
    g_autofree char *evidence = NULL;
    enum verdict verdict = glh_known_answer_holds(source, profile, &evidence) ? WORKS : WRONG;
    tell(doctor, name, verdict, evidence);
    GLH_EACH (struct glh_warning, warning, profile->warnings) {
        if (verdict == WRONG)
            add_detail(doctor, warning->text);
    }
    if (source == GLH_SOURCE_TIMER) {
        tell_high_rates(doctor);
        tell_totals(doctor, profile);
    }
    return verdict;
}

static enum verdict examine(const struct doctor *doctor, enum glh_source source)
{
    struct glh_settings settings = GLH_DEFAULT_SETTINGS;
    settings.source = source;
    struct glh_sampling_status status = {0};
    if (source != GLH_SOURCE_SIM && !glh_source_try(&settings, &status)) {
        tell(doctor, glh_source_name(source), UNAVAILABLE, status.why_not);
        return UNAVAILABLE;
    }
    glh_progress("Testing %s", glh_source_name(source));
    enum verdict verdict = check_answer(doctor, source);
    if (verdict == WORKS)
        add_detail(doctor, status.note);
    return verdict;
}

static int examine_all(struct doctor *doctor, enum glh_source only)
{
    enum glh_source sources[GLH_SOURCE_COUNT - 1]; /* the hardware first, as `auto` tries them */
    size_t count = 0;
    for (int hardware = 1; hardware >= 0; hardware--) {
        for (enum glh_source source = GLH_SOURCE_AUTO + 1; source < GLH_SOURCE_COUNT; source++) {
            if (glh_source(source)->is_hardware == hardware)
                sources[count++] = source;
        }
    }
    enum glh_source best = GLH_SOURCE_AUTO;
    bool failed = false;
    for (size_t i = 0; i < count; i++) {
        if (only && only != sources[i])
            continue;
        enum verdict verdict = examine(doctor, sources[i]);
        failed |= verdict == WRONG || (only && verdict != WORKS);
        best = best || verdict == UNAVAILABLE ? best : sources[i];
    }
    if (!only) {
        glh_newline(&doctor->terminal);
        glh_paragraph(&doctor->terminal, GLH_PLAIN, "", "`glheap record` starts with %s here.",
                      glh_source_name(best));
    }
    return failed ? GLH_EXIT_GATE : 0;
}

static int examine_machine(enum glh_source only, GError **error)
{
    g_autofree char *glheap = g_file_read_link("/proc/self/exe", error);
    const char *folder = glheap ? glh_scratch_make("glheap-doctor-XXXXXX", error) : NULL;
    if (!folder)
        return GLH_EXIT_ERROR;
    g_autofree char *recording = g_build_filename(folder, "known.glh", NULL);
    int status = examine_all(&(struct doctor){glh_terminal_on(stdout), glheap, recording}, only);
    glh_scratch_remove();
    return status;
}

int glh_doctor_command(int argc, char **argv, GError **error)
{
    gboolean be_program = false;
    const GOptionEntry options[] = {
        {"known-program", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &be_program}, {0}};
    g_autoptr(GOptionContext) context = g_option_context_new("[SOURCE]");
    g_option_context_set_summary(
        context, "Says which sources work on this machine, and what to change for the others.\n"
                 "Tests each that works on a two-second program with a known answer.\n"
                 "Exits with 1 if an answer is wrong, or if SOURCE does not work.");
    g_option_context_add_main_entries(context, options, NULL);
    char **words = glh_parse_options(context, argc, argv, error);
    if (!words)
        return GLH_EXIT_ERROR;
    uint64_t source = GLH_SOURCE_AUTO;
    if (words[0] && (words[1] || !glh_value_parse(GLH_VALUE_SOURCE, words[0], &source))) {
        glh_fail(error, "doctor takes at most one source: pebs, ibs, timer, faults or sim");
        return GLH_EXIT_ERROR;
    }
    if (!be_program)
        return examine_machine(source, error);
    glh_known_program(source);
    return 0;
}
