#include "cli/launch/outside.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

#include "cli/launch/private.h"
#include "cli/output_file.h"
#include "cli/pack.h"
#include "import/attach/attach.h"
#include "import/attach/status.h"
#include "report/symbols/binary/search.h"
#include "util/error.h"
#include "util/progress.h"

struct session {
    glh_launch *launch;
    glh_attachment *attachment;
    char *first_path;
    guint descendants;
    GError *failure; /* the first in saving */
    atomic_bool is_over;
};

static void save(void *context, pid_t pid, bool is_first, GBytes *recording)
{
    struct session *session = context;
    const char *first = session->first_path;
    int stem = (int)(strlen(first) - (g_str_has_suffix(first, ".glh") ? strlen(".glh") : 0));
    g_autofree char *path =
        is_first ? g_strdup(first)
                 : g_strdup_printf("%.*s.%d.%u.glh", stem, first, pid, ++session->descendants);
    if (glh_outfile_replace(path, g_bytes_get_data(recording, NULL), g_bytes_get_size(recording),
                            session->failure ? NULL : &session->failure))
        g_ptr_array_insert(session->launch->files, is_first ? 0 : -1, g_steal_pointer(&path));
}

static char *expand(const char *pattern, pid_t pid)
{
    GString *path = g_string_new(NULL);
    for (const char *at = pattern; *at; at++) {
        char key = at[0] == '%' && at[1] && strchr("phr%", at[1]) ? *++at : 0;
        if (key == 'p' || key == 'r')
            g_string_append_printf(path, "%d", key == 'p' ? pid : 0);
        else if (key == 'h')
            g_string_append(path, g_get_host_name());
        else
            g_string_append_c(path, *at);
    }
    return g_string_free(path, false);
}

static bool attach(struct session *session, pid_t pid, bool on_exec, GError **error)
{
    const glh_launch *launch = session->launch;
    g_autofree char *pattern = glh_launch_output_for(launch, pid);
    session->first_path = expand(pattern, pid);
    if (glh_check_replaceable(session->first_path, error))
        session->attachment =
            glh_attach(&(struct glh_attach_request){pid, on_exec, launch->settings, launch->run_id,
                                                    save, session},
                       error);
    return session->attachment;
}

/* The attachment holds the binaries open, which is all that is left of those that were replaced. */
static bool finish(struct session *session, GError **error)
{
    glh_attachment_finish(session->attachment);
    g_autofree char *folders = g_strconcat("/proc/self/fd:", g_getenv("GLHEAP_DEBUG_PATH"), NULL);
    g_setenv("GLHEAP_DEBUG_PATH", folders, true);
    glh_pack_files(session->launch->files, session->launch->metadata);
    g_free(session->first_path);
    if (session->failure)
        g_propagate_error(error, session->failure);
    return !session->failure;
}

/* A container's debug files are in its own root, which may go when it ends. */
static void search_its_root(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/root", pid);
    int root = open(path, O_PATH | O_CLOEXEC);
    g_autofree char *held = g_strdup_printf("/proc/self/fd/%d", root);
    if (root >= 0)
        glh_search_under(held);
}

/* False if a signal came. */
static bool pause_for(const sigset_t *stops, uint64_t ns)
{
    return sigtimedwait(stops, NULL,
                        &(struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)}) < 0;
}

static bool check_settings(const struct glh_settings *settings, GError **error)
{
    const char *option = settings->leaks       ? "--leaks"
                         : settings->min_block ? "--min-block"
                         : settings->light     ? "--light"
                                               : NULL;
    return !option ||
           glh_fail(error, "%s needs the library inside the process, so it does not go with -p",
                    option);
}

static void describe(glh_launch *launch, pid_t pid)
{
    g_autofree char *name = glh_proc_text(pid, "comm");
    launch->command =
        g_strdupv((char *[]){name ? g_strdelimit(g_strchomp(name), "/", '_') : "process", NULL});
    launch->run_id = (uint64_t)g_random_int() << 32 | g_random_int() | 1;
    glh_launch_check_output(launch);
}

bool glh_record_running(glh_launch *launch, pid_t pid, GError **error)
{
    if (!check_settings(&launch->settings, error))
        return false;
    describe(launch, pid);
    if (launch->obstacle)
        return glh_fail(error, "%s", launch->obstacle);
    g_usleep(launch->settings.delay_ns / 1000);
    sigset_t stops;
    sigemptyset(&stops);
    for (const int *number = (const int[]){SIGINT, SIGTERM, SIGHUP, 0}; *number; number++)
        sigaddset(&stops, *number);
    sigprocmask(SIG_BLOCK, &stops, NULL);
    struct session session = {launch};
    if (!attach(&session, pid, false, error)) {
        g_free(session.first_path);
        g_prefix_error(error, "cannot sample process %d: ", pid);
        return false;
    }
    search_its_root(pid);
    uint64_t duration_ns = launch->settings.duration_ns, start_us = g_get_monotonic_time();
    if (!duration_ns)
        glh_say("sampling process %d until it ends, or until Ctrl-C", pid);
    glh_progress("sampling process %d", pid);
    for (uint64_t interval_ns; (interval_ns = glh_attachment_step(session.attachment));) {
        uint64_t spent_ns = (g_get_monotonic_time() - start_us) * 1000;
        uint64_t left_ns = duration_ns ? duration_ns - MIN(spent_ns, duration_ns) : UINT64_MAX;
        if (!left_ns || !pause_for(&stops, MIN(interval_ns, left_ns)))
            break;
    }
    bool is_saved = finish(&session, error);
    sigprocmask(SIG_UNBLOCK, &stops, NULL);
    return is_saved;
}

static void *follow(void *context)
{
    struct session *session = context;
    for (uint64_t ns; !session->is_over && (ns = glh_attachment_step(session->attachment));)
        g_usleep(ns / 1000);
    return NULL;
}

bool glh_record_from_outside(glh_launch *launch, GError **error)
{
    struct session session = {launch};
    g_autoptr(GError) cause = NULL;
    if (!check_settings(&launch->settings, NULL) || !attach(&session, launch->pid, true, &cause))
        glh_say("running unprofiled: %s%s%s", launch->obstacle,
                cause ? ". Nor can it be sampled from outside: " : "", cause ? cause->message : "");
    GThread *follower = session.attachment ? g_thread_new("sampler", follow, &session) : NULL;
    bool has_run = glh_launch_start(launch, NULL, error);
    if (has_run)
        glh_launch_wait(launch, NULL, NULL);
    session.is_over = true;
    if (!follower) {
        g_free(session.first_path);
        return has_run;
    }
    g_thread_join(follower);
    if (!finish(&session, &cause))
        glh_say("%s", cause->message);
    return has_run;
}
