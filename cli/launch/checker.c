#include "cli/launch/checker.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <unistd.h>

#include "import/valgrind/xml.h"
#include "util/error.h"
#include "util/words.h"

#define MAX_STACK_BYTES (4ULL << 30)

enum { READ_EVERY_MS = 200 };

struct open_log {
    int descriptor;
    pid_t pid;
    glh_xml_reader *reader;
};

struct follower {
    char *folder;
    int changes, stop[2];
    GPtrArray *open, *logs, *damage;
};

static void close_log(void *data)
{
    struct open_log *log = data;
    close(log->descriptor);
    glh_xml_reader_free(log->reader);
    g_free(log);
}

/* A log loses its name at once, or the process's next program would write over it. */
static void open_new_logs(struct follower *follower)
{
    g_autoptr(GDir) entries = g_dir_open(follower->folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(follower->folder, name, NULL);
        g_autofree char *title = g_strconcat("the log of process ", name, NULL);
        struct open_log log = {open(path, O_RDONLY | O_CLOEXEC),
                               (pid_t)g_ascii_strtoll(name, NULL, 10)};
        if (log.descriptor < 0)
            continue;
        g_unlink(path);
        log.reader = glh_xml_reader_new(title, follower->logs);
        g_ptr_array_add(follower->open, g_memdup2(&log, sizeof log));
    }
}

static void read_logs(struct follower *follower)
{
    open_new_logs(follower);
    for (guint i = 0; i < follower->open->len;) {
        struct open_log *log = follower->open->pdata[i];
        bool has_ended = kill(log->pid, 0) != 0 && errno == ESRCH;
        g_autoptr(GError) error = NULL;
        if (!glh_xml_reader_read(log->reader, log->descriptor, &error))
            g_ptr_array_add(follower->damage, g_strdup(error->message));
        if (has_ended || error)
            g_ptr_array_remove_index(follower->open, i);
        else
            i++;
    }
}

static void *follow(void *data)
{
    struct follower *follower = data;
    struct pollfd watched[] = {{follower->stop[0], POLLIN}, {follower->changes, POLLIN}};
    while (!watched[0].revents) {
        char events[4096];
        poll(watched, G_N_ELEMENTS(watched), READ_EVERY_MS);
        while (read(follower->changes, events, sizeof events) > 0)
            continue;
        read_logs(follower);
    }
    return NULL;
}

static void add_openmp_wrappers(glh_launch *launch)
{
    g_autofree char *found =
        glh_find_own_file("sim/libglheap-openmp.so") ?: glh_find_own_file("libglheap-openmp.so");
    g_autofree char *library = found ? glh_preloadable_path(found, NULL) : NULL;
    const char *others = g_environ_getenv(launch->environment, "LD_PRELOAD");
    g_autofree char *list =
        library ? g_strjoin(":", library, others && *others ? others : NULL, NULL) : NULL;
    if (list)
        glh_launch_setenv(launch, "LD_PRELOAD", list);
}

static char **checker_words(const char *valgrind, const char *folder,
                            const struct glh_checker_options *options)
{
    struct rlimit stack;
    getrlimit(RLIMIT_STACK, &stack);
    g_auto(GStrv) parts = g_strsplit(folder, "%", -1);
    g_autofree char *escaped = g_strjoinv("%%", parts);
    g_autofree char *file = g_strdup_printf("--xml-file=%s/%%p", escaped);
    g_autofree char *stack_size =
        g_strdup_printf("--main-stacksize=%llu", MIN(stack.rlim_cur, MAX_STACK_BYTES));
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    GLH_ADD_WORDS(words, valgrind, "--trace-children=yes", "--fair-sched=yes", "--error-limit=no",
                  "--num-callers=40", "--keep-debuginfo=yes", "--vgdb=no", stack_size);
    /* With a wide red zone, an access one element too far is still put down to the right block. */
    if (options->finds_races)
        GLH_ADD_WORDS(words, "--tool=helgrind");
    else
        GLH_ADD_WORDS(words, "--tool=memcheck", "--leak-check=full", "--track-origins=yes",
                      "--redzone-size=128");
    if (options->valgrind)
        glh_add_words(words, (const char **)options->valgrind);
    GLH_ADD_WORDS(words, "--xml=yes", file, "--");
    return g_strv_builder_end(words);
}

static bool start(glh_launch *launch, char **words, bool keeps_stdout, GError **error)
{
    int saved = keeps_stdout ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : -1;
    if (saved >= 0)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    bool is_started = glh_launch_start(launch, words, error);
    if (saved >= 0) {
        dup2(saved, STDOUT_FILENO);
        close(saved);
    }
    return is_started;
}

bool glh_run_checker(glh_launch *launch, char **command, const struct glh_checker_options *options,
                     GPtrArray *logs, GPtrArray *damage, GError **error)
{
    g_autofree char *valgrind = g_find_program_in_path("valgrind");
    if (!valgrind)
        return glh_fail(error, "check needs Valgrind, which is not in the PATH; install it with: "
                               "apt-get install valgrind");
    launch->command = g_strdupv(command);
    launch->program = g_find_program_in_path(command[0]);
    if (!launch->program)
        return glh_fail(error, "cannot run %s: there is no such executable file", command[0]);
    g_autofree char *folder = g_dir_make_tmp("glheap-check-XXXXXX", error);
    if (!folder)
        return false;
    g_autoptr(GPtrArray) open_logs = g_ptr_array_new_with_free_func(close_log);
    struct follower follower = {folder, inotify_init1(IN_NONBLOCK | IN_CLOEXEC), .open = open_logs,
                                logs, damage};
    inotify_add_watch(follower.changes, folder, IN_CREATE);
    /* Threads take turns under Valgrind, so one that spins only holds the others up. */
    launch->environment =
        g_environ_setenv(launch->environment, "OMP_WAIT_POLICY", "passive", false);
    if (options->finds_races)
        add_openmp_wrappers(launch);
    g_auto(GStrv) words = checker_words(valgrind, folder, options);
    bool is_started = pipe2(follower.stop, O_CLOEXEC) == 0
                          ? start(launch, words, options->keeps_stdout, error)
                          : glh_fail(error, "cannot make a pipe: %s", g_strerror(errno));
    if (is_started) {
        GThread *reader = g_thread_new("logs", follow, &follower);
        glh_launch_wait(launch, NULL, NULL);
        close(follower.stop[1]);
        g_thread_join(reader);
        close(follower.stop[0]);
    }
    close(follower.changes);
    /* A process that runs on could start no other without the folder. */
    if (!open_logs->len)
        g_rmdir(folder);
    return is_started;
}
