#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/launch/sim_launch.h"
#include "cli/launch/trace_stream.h"
#include "cli/output_file.h"
#include "cli/signals.h"
#include "report/views/common/terminal.h"
#include "util/error.h"

enum { FIFO_BYTES = 1 << 20 };

/* A private folder for the FIFO, and for the recordings that the library writes in any run. */
typedef struct scratch {
    const char *folder;
    char *fifo;
    int reading, writing; /* the second keeps the FIFO open until the program has ended */
} scratch;

static void remove_scratch(scratch *place)
{
    glh_scratch_remove();
    g_clear_pointer(&place->fifo, g_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scratch, remove_scratch)

static bool make_scratch(scratch *place, GError **error)
{
    place->folder = glh_scratch_make("glheap-trace-XXXXXX", error);
    if (!place->folder)
        return false;
    place->fifo = g_build_filename(place->folder, "events", NULL);
    if (mkfifo(place->fifo, 0600) != 0 ||
        (place->reading = open(place->fifo, O_RDONLY | O_NONBLOCK | O_CLOEXEC)) < 0 ||
        (place->writing = open(place->fifo, O_WRONLY | O_CLOEXEC)) < 0)
        return glh_fail(error, "cannot make %s: %s; set TMPDIR to another folder", place->fifo,
                        g_strerror(errno));
    fcntl(place->reading, F_SETFL, 0);
    fcntl(place->reading, F_SETPIPE_SZ, FIFO_BYTES);
    return true;
}

static char **prepare(glh_launch *launch, char **command, scratch *place, GError **error)
{
    /* The tool needs caches, though a trace runs none. */
    glh_cache_options caches = {{"64,1,64", "64,1,64", "64,1,64", "1,1,4K", "64,1,64"}};
    if (!make_scratch(place, error))
        return NULL;
    g_autofree char *recording = g_build_filename(place->folder, "run.glh", NULL);
    g_autofree char *option = g_strconcat("--trace=", place->fifo, NULL);
    if (!glh_launch_set(launch, "output", recording, error))
        return NULL;
    return glh_sim_prepare(launch, command, &caches, (const char *[]){option, NULL}, error);
}

static bool run(glh_launch *launch, char **wrapper, const scratch *place,
                struct glh_trace_stream *stream, GError **error)
{
    stream->file = glh_trace_file_open(stream->path, false, error);
    if (!stream->file || !glh_launch_start(launch, wrapper, error))
        return false;
    stream->descriptor = place->reading;
    stream->first_pid = (uint32_t)launch->pid;
    signal(SIGPIPE, SIG_IGN);
    GThread *reader = g_thread_new("trace", glh_trace_stream_read, stream);
    glh_launch_wait(launch, NULL, NULL);
    close(place->writing);
    g_thread_join(reader);
    if (stream->error)
        g_propagate_error(error, stream->error);
    return !stream->error && glh_sim_check_ran(launch, error);
}

static void announce(const struct glh_trace_stream *stream)
{
    if (stream->function && !stream->accesses)
        glh_say("no function named '%s' made an access; `glheap report --by=function` lists the "
                "names of a simulation",
                stream->function);
    else if (!g_str_equal(stream->path, "-"))
        glh_say("wrote %s accesses to %s%s", glh_exact(stream->accesses).text, stream->path,
                stream->processes > 1 ? " and to a file beside it for each other process" : "");
}

int glh_trace_command(int argc, char **argv, GError **error)
{
    g_autofree char *path = NULL, *function = NULL;
    gboolean members = false;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path,
         "Write FILE, compressed if it ends in .zst; - is stdout", "FILE"},
        {"function", 0, 0, G_OPTION_ARG_FILENAME, &function,
         "Write only the accesses that this function makes", "NAME"},
        {"members", 0, 0, G_OPTION_ARG_NONE, &members,
         "Give heap accesses their element and member, not their offset"},
        {0}};
    g_autoptr(GOptionContext) context = g_option_context_new("-- PROGRAM [ARGUMENT...]");
    g_option_context_set_summary(
        context,
        "Writes each load and store of a program with its variable, in Gleipnir's format.");
    g_option_context_set_description(
        context,
        "Without -o the file is glheap.PROGRAM.PID.trace. The exit status is the program's.");
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(glh_launch) launch = glh_launch_new();
    g_auto(scratch) place = {0};
    char **command = glh_launch_parse(launch, context, argc, argv, error);
    if (!command || !glh_outfile_check(path, command, error))
        return GLH_EXIT_ERROR;
    g_auto(GStrv) wrapper = prepare(launch, command, &place, error);
    if (!wrapper || !glh_outfile_check(path, (char *[]){launch->program, NULL}, error) ||
        !glh_launch_fork(launch, wrapper, error))
        return GLH_EXIT_ERROR;
    g_autofree char *program = g_path_get_basename(command[0]);
    path = path ? path : g_strdup_printf("glheap.%.100s.%d.trace", program, launch->pid);
    struct glh_trace_stream stream = {.path = path, .function = function, .names_members = members};
    if (!run(launch, wrapper, &place, &stream, error))
        return GLH_EXIT_ERROR;
    announce(&stream);
    /* Passing on a signal does not return. */
    remove_scratch(&place);
    return glh_launch_pass_status(launch);
}
