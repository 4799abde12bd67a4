#include "cli/launch/planner.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "report/analysis/compare/whatif/plan.h"
#include "util/error.h"

struct glh_planner {
    const char *folder;
    const GPtrArray *changes;
    struct sockaddr_un address;
    int socket;
    pid_t program;
    GError *refusal;
};

glh_planner *glh_planner_new(const char *folder, const GPtrArray *changes, GError **error)
{
    g_autoptr(glh_planner) planner = g_new(glh_planner, 1);
    *planner =
        (glh_planner){folder, changes, {AF_UNIX}, socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    struct sockaddr_un *address = &planner->address;
    errno = ENAMETOOLONG;
    if ((size_t)g_snprintf(address->sun_path, sizeof address->sun_path, "%s/plans", folder) <
            sizeof address->sun_path &&
        bind(planner->socket, (struct sockaddr *)address, sizeof *address) == 0 &&
        listen(planner->socket, SOMAXCONN) == 0)
        return g_steal_pointer(&planner);
    glh_fail(error, "cannot make a socket in %s: %s; set TMPDIR to another folder", folder,
             g_strerror(errno));
    return NULL;
}

void glh_planner_free(glh_planner *planner)
{
    close(planner->socket);
    g_free(planner);
}

char *glh_planner_option(const glh_planner *planner)
{
    return g_strdup_printf("--whatif=%u,%s", planner->changes->len, planner->address.sun_path);
}

/* A process that has called exec has several, of which the last is in use. */
static glh_recording *recording_of(const glh_planner *planner, uint64_t pid)
{
    g_autoptr(GDir) folder = g_dir_open(planner->folder, 0, NULL);
    g_autofree char *latest = NULL;
    uint64_t latest_ns = 0;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(planner->folder, name, NULL);
        g_autoptr(glh_recording) recording =
            g_str_has_suffix(name, ".glh") ? glh_recording_open_definitions(path) : NULL;
        if (recording && glh_recording_number(recording, GLH_META_PID) == pid &&
            glh_recording_number(recording, GLH_META_START_NS) >= latest_ns) {
            latest_ns = glh_recording_number(recording, GLH_META_START_NS);
            g_free(latest);
            latest = g_steal_pointer(&path);
        }
    }
    return latest ? glh_recording_open(latest, NULL) : NULL;
}

static void end_run(const glh_planner *planner, int connection)
{
    struct ucred asker;
    socklen_t bytes = sizeof asker;
    kill(planner->program, SIGKILL);
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &asker, &bytes) == 0 && asker.pid > 0)
        kill(asker.pid, SIGKILL);
}

static void answer(glh_planner *planner, int connection)
{
    uint64_t pid;
    if (recv(connection, &pid, sizeof pid, MSG_WAITALL) != sizeof pid)
        return;
    g_autoptr(glh_recording) recording = planner->refusal ? NULL : recording_of(planner, pid);
    g_autoptr(GArray) plans =
        recording ? glh_plans_so_far(planner->changes, recording, &planner->refusal) : NULL;
    if (plans)
        send(connection, plans->data, plans->len * sizeof(struct glh_plan), MSG_NOSIGNAL);
    else if (planner->refusal)
        end_run(planner, connection);
}

static void *answer_all(void *data)
{
    glh_planner *planner = data;
    for (int connection; (connection = accept4(planner->socket, NULL, NULL, SOCK_CLOEXEC)) >= 0 ||
                         errno == EINTR || errno == ECONNABORTED;) {
        answer(planner, connection);
        close(connection);
    }
    return NULL;
}

bool glh_planner_serve(glh_planner *planner, glh_launch *launch, GError **error)
{
    planner->program = launch->pid;
    GThread *thread = g_thread_new("planner", answer_all, planner);
    glh_launch_wait(launch, NULL, NULL);
    shutdown(planner->socket, SHUT_RDWR);
    g_thread_join(thread);
    if (!planner->refusal)
        return true;
    g_propagate_error(error, planner->refusal);
    return false;
}
