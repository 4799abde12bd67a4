#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output_file.h"
#include "cli/pack.h"
#include "format/settings.h"
#include "import/perf/perf.h"
#include "report/views/common/terminal.h"
#include "util/error.h"
#include "util/progress.h"

/* Room for twelve million samples; more are thinned. Only what is filled takes memory. */
enum { CAPACITY_BYTES = 1 << 30 };

static GBytes *read_stream(int file, GError **error)
{
    g_autoptr(GIOChannel) channel = g_io_channel_unix_new(file);
    g_io_channel_set_encoding(channel, NULL, NULL);
    char *content;
    size_t bytes;
    if (g_io_channel_read_to_end(channel, &content, &bytes, error) != G_IO_STATUS_NORMAL)
        return NULL;
    return g_bytes_new_take(content, bytes);
}

static GBytes *read_input(int file, const struct stat *status, GError **error)
{
    if (S_ISDIR(status->st_mode) || S_ISCHR(status->st_mode)) {
        glh_fail(error, S_ISDIR(status->st_mode)
                            ? "it is a folder; if `perf record --threads` wrote it, join it with "
                              "`perf inject -i FOLDER -o FILE`"
                            : "it is a terminal or a device; give a file or a pipe");
        return NULL;
    }
    if (!S_ISREG(status->st_mode))
        return read_stream(file, error);
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(file, false, error);
    return mapped ? g_mapped_file_get_bytes(mapped) : NULL;
}

static void announce(const char *path, const struct glh_perf_summary *summary)
{
    g_autofree char *quoted = glh_shell_word(path);
    glh_say("wrote %" PRIu64 " %s samples; see them with: glheap report %s", summary->samples,
            glh_source_name(summary->source), quoted);
    if (summary->other_samples)
        glh_say("%" PRIu64 " more were of no memory access", summary->other_samples);
    if (summary->kernel_samples)
        glh_say("%" PRIu64 " have the kernel's addresses or none, and belong to no object",
                summary->kernel_samples);
    if (summary->missing_binaries)
        glh_say("binaries that are absent or changed: %u; their globals have names only if you "
                "import where the run was recorded",
                summary->missing_binaries);
}

static bool convert(int file, glh_output *output, struct glh_perf_summary *summary, GError **error)
{
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        return glh_fail(error, "%s; give the file that `perf mem record` wrote", g_strerror(errno));
    g_autoptr(GBytes) input = read_input(file, &status, error);
    int64_t written_ns = S_ISREG(status.st_mode)
                             ? status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec
                             : INT64_MAX;
    return input && glh_perf_import(input, written_ns, output, summary, error);
}

static bool import(const char *input, const char *path, GError **error)
{
    if (!glh_outfile_check_spares(path, (char *[]){(char *)input, NULL}, error))
        return false;
    bool piped = g_str_equal(input, "-");
    g_autoptr(glh_output) output = glh_output_new(CAPACITY_BYTES);
    struct glh_perf_summary summary = {0};
    int file = piped ? dup(STDIN_FILENO) : open(input, O_RDONLY | O_CLOEXEC);
    glh_progress("importing %s", input);
    bool converted = convert(file, output, &summary, error);
    if (file >= 0)
        close(file);
    if (!converted) {
        g_prefix_error(error, "cannot import %s: ", piped ? "the standard input" : input);
        return false;
    }
    g_autoptr(GBytes) recording = glh_output_finish(output);
    if (!glh_pack_to(path, recording, NULL, error))
        return false;
    glh_progress_end();
    announce(path, &summary);
    return true;
}

int glh_import_command(int argc, char **argv, GError **error)
{
    g_autofree char *path = NULL;

    const GOptionEntry options[] = {{"output", 'o', 0, G_OPTION_ARG_FILENAME, &path,
                                     "Write FILE (default: glheap.import.PID.glh)", "FILE"},

                                    {0}};
    g_autoptr(GOptionContext) context = g_option_context_new("[PERF.DATA]");
    g_option_context_set_summary(
        context, "Turns what `perf mem record` or `perf c2c record` wrote into a recording.\n"
                 "PERF.DATA is perf.data by default, and - for the standard input.");
    g_option_context_add_main_entries(context, options, NULL);
    char **inputs = glh_parse_options(context, argc, argv, error);
    if (!inputs)
        return GLH_EXIT_ERROR;
    if (g_strv_length(inputs) > 1) {
        glh_fail(error, "import takes one file; name the output with -o");
        return GLH_EXIT_ERROR;
    }
    if (!path)
        path = g_strdup_printf("glheap.import.%d.glh", getpid());
    return import(inputs[0] ?: "perf.data", path, error) ? 0 : GLH_EXIT_ERROR;
}
