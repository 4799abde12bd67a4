#include "cli/launch/rerun.h"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "report/read/recording.h"
#include "util/error.h"
#include "util/words.h"

char *glh_output_pattern(const char *path)
{
    GString *pattern = g_string_new(path);
    g_string_replace(pattern, "%", "%%", 0);
    return g_string_free(pattern, false);
}

static uint64_t run_in(const char *path)
{
    g_autoptr(glh_recording) recording = glh_recording_open_definitions(path);
    return recording ? recording->header.run_id : 0;
}

bool glh_run_subcommand(const char *command, const GPtrArray *options, const char *output,
                        char **program, GError **error)
{
    g_autofree char *pattern = glh_output_pattern(output);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    GLH_ADD_WORDS(builder, "/proc/self/exe", command, "-o", pattern);
    GLH_EACH_POINTER (const char, option, options)
        g_strv_builder_add(builder, option);
    g_strv_builder_add(builder, "--");
    glh_add_words(builder, (const char **)program);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    uint64_t old_run = run_in(output);
    int status;
    if (!g_spawn_sync(NULL, words, NULL,
                      G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_CHILD_INHERITS_STDIN |
                          G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                      NULL, NULL, NULL, NULL, &status, error) ||
        run_in(output) == old_run)
        return false;
    if (WIFSIGNALED(status))
        return glh_fail(error,
                        "%s did not run to its end under `glheap %s`, so nothing is compared",
                        program[0], command);
    if (WEXITSTATUS(status))
        glh_say("%s exited with status %d under `glheap %s`", program[0], WEXITSTATUS(status),
                command);
    return true;
}

static bool input_is_used_up(int patience_ms)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    return poll(&input, 1, patience_ms) == 1 && input.revents == POLLHUP;
}

struct glh_input_mark glh_input_mark(void)
{
    return (struct glh_input_mark){lseek(STDIN_FILENO, 0, SEEK_CUR), input_is_used_up(100)};
}

bool glh_input_rewind(struct glh_input_mark mark, GError **error)
{
    if (mark.start >= 0)
        lseek(STDIN_FILENO, mark.start, SEEK_SET);
    else if (!mark.was_empty && input_is_used_up(0))
        return glh_fail(error,
                        "the first run used up the piped input, and the second needs it too; "
                        "redirect it from a file, with <");
    return true;
}
