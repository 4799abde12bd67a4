#include <sys/wait.h>

#include "cli/commands.h"
#include "cli/launch/checker.h"
#include "import/valgrind/xml.h"
#include "report/views/json/check.h"
#include "report/views/json/json.h"
#include "report/views/text/check.h"
#include "util/error.h"
#include "util/words.h"

typedef struct request {
    gboolean races, json, sarif;
    char **files, **suppressions, **valgrind;
} request;

static void clear_request(request *wanted)
{
    g_strfreev(wanted->files);
    g_strfreev(wanted->suppressions);
    g_strfreev(wanted->valgrind);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(request, clear_request)

/* Returns the command or, with --from, further files. */
static char **read_request(request *wanted, glh_launch *launch, int argc, char **argv,
                           GError **error)
{
    const GOptionEntry entries[] = {
        {"races", 0, 0, G_OPTION_ARG_NONE, &wanted->races,
         "Find races and lock faults, with Helgrind"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &wanted->json, "Print JSON"},
        {"sarif", 0, 0, G_OPTION_ARG_NONE, &wanted->sarif, "Print SARIF 2.1.0"},
        {"from", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &wanted->files,
         "Read Valgrind's XML in place of running", "FILE"},
        {"suppressions", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &wanted->suppressions,
         "A suppression file of Valgrind's", "FILE"},
        {"valgrind", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &wanted->valgrind,
         "Pass these options to Valgrind", "OPTIONS"},
        {0}};
    g_autoptr(GOptionContext) context = g_option_context_new("-- PROGRAM [ARGUMENT...]");
    g_option_context_set_summary(
        context, "Runs a program under Memcheck, and lists its errors by object and member.");
    g_option_context_set_description(context, "The exit status is 1 if there are errors, 2 if the "
                                              "run was cut short, and else the program's.");
    g_option_context_add_main_entries(context, entries, NULL);
    char **words = glh_launch_parse(launch, context, argc, argv, error);
    if (!words)
        return NULL;
    if (wanted->json && wanted->sarif)
        glh_fail(error, "give --json or --sarif, not both");
    else if (wanted->files && (wanted->suppressions || wanted->valgrind))
        glh_fail(error, "--from runs nothing, so --suppressions and --valgrind cannot apply");
    else if (!wanted->files && !words[0])
        glh_fail(error, "no program given; write: glheap check -- ./prog ARGS");
    else
        return words;
    return NULL;
}

static char **valgrind_words(const request *wanted, GError **error)
{
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    for (char **file = wanted->suppressions; file && *file; file++) {
        /* A child may be in another folder. */
        g_autofree char *path = g_canonicalize_filename(*file, NULL);
        g_autofree char *option = g_strconcat("--suppressions=", path, NULL);
        g_strv_builder_add(all, option);
    }
    for (char **text = wanted->valgrind; text && *text; text++) {
        g_auto(GStrv) words = NULL;
        if (**text && !g_shell_parse_argv(*text, NULL, &words, error)) {
            g_prefix_error(error, "bad value for --valgrind: ");
            return NULL;
        }
        for (char **word = words; word && *word; word++) {
            if (**word != '-' || g_str_has_prefix(*word, "--xml") ||
                g_str_has_prefix(*word, "--tool")) {
                glh_fail(error,
                         "cannot pass '%s' to Valgrind: it takes only options, and check chooses "
                         "the tool and the XML",
                         *word);
                return NULL;
            }
            g_strv_builder_add(all, *word);
        }
    }
    return g_strv_builder_end(all);
}

static bool read_files(char **files, GPtrArray *logs, GError **error)
{
    for (; *files; files++)
        if (!glh_read_checker_log(*files, logs, error))
            return false;
    return true;
}

/* A process has a log for each program that it ran, and only the last one is finished. */
static bool note_unfinished(glh_check *check, const GPtrArray *logs, bool is_live, pid_t first_pid)
{
    g_autoptr(GHashTable) pids = g_hash_table_new(NULL, NULL);
    bool is_complete = true;
    for (guint i = logs->len; i--;) {
        const glh_checker_log *log = logs->pdata[i];
        bool is_last = g_hash_table_add(pids, GSIZE_TO_POINTER(log->pid)) || !is_live;
        if (!is_last || (log->is_finished && !log->signal))
            continue;
        is_complete &= is_live && log->pid != (uint64_t)first_pid;
        const char *program = log->program ? log->program : "the program";
        if (!log->signal)
            glh_check_note(check,
                           "The log of %s is cut short, so it lacks the leaks, the counts and any "
                           "later errors.",
                           program);
        else if (!is_live || log->pid == (uint64_t)first_pid)
            glh_check_note(check, "%s was ended by %s, so the rest of its run was not checked.",
                           program, log->signal);
        if (g_strcmp0(log->signal, "SIGILL") == 0)
            glh_check_note(
                check, "Valgrind raises SIGILL at instructions that it lacks, such as AVX-512's.");
    }
    return is_complete;
}

static bool run(const request *wanted, glh_launch *launch, char **command, GPtrArray *logs,
                GPtrArray *damage, GError **error)
{
    g_auto(GStrv) more = valgrind_words(wanted, error);
    struct glh_checker_options options = {wanted->races, wanted->json || wanted->sarif, more};
    if (!more || !glh_run_checker(launch, command, &options, logs, damage, error))
        return false;
    GLH_EACH_POINTER (glh_checker_log, log, logs)
        if (log->is_finished || log->errors->len)
            return true;
    return WIFSIGNALED(launch->wait_status) ||
           glh_fail(error,
                    "Valgrind stopped before it had checked %s; see its messages above. If it "
                    "cannot read the debug information, build with -gdwarf-4",
                    command[0]);
}

int glh_check_command(int argc, char **argv, GError **error)
{
    g_auto(request) wanted = {0};
    g_autoptr(glh_launch) launch = glh_launch_new();
    g_autoptr(GPtrArray) logs = glh_checker_logs_new();
    g_autoptr(GPtrArray) damage = g_ptr_array_new_with_free_func(g_free);
    char **words = read_request(&wanted, launch, argc, argv, error);
    if (!words ||
        !(wanted.files ? read_files(wanted.files, logs, error) && read_files(words, logs, error)
                       : run(&wanted, launch, words, logs, damage, error)))
        return GLH_EXIT_ERROR;
    g_autoptr(glh_check) check = glh_check_new(logs);
    bool is_complete = note_unfinished(check, logs, !wanted.files, launch->pid) && !damage->len &&
                       !WIFSIGNALED(launch->wait_status);
    GLH_EACH_POINTER (char, sentence, damage)
        glh_check_note(check, "Not all was read: %s.", sentence);
    int status = is_complete ? WEXITSTATUS(launch->wait_status) : GLH_EXIT_ERROR;
    if (is_complete && status)
        glh_check_note(check, "The program's exit status was %d.", status);
    const struct glh_terminal terminal = glh_terminal_on(stdout);
    if (wanted.json || wanted.sarif)
        glh_json_print((wanted.json ? glh_json_check : glh_sarif_check)(check, is_complete));
    else
        glh_view_check(&terminal, check);
    return check->errors->len ? GLH_EXIT_GATE : status;
}
