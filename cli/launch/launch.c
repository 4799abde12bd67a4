/* The program's environment and process. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/launch/private.h"
#include "format/ledger.h"
#include "report/read/recording.h"
#include "report/views/common/terminal.h"
#include "util/error.h"
#include "util/words.h"

glh_launch *glh_launch_new(void)
{
    glh_launch *launch = g_new(glh_launch, 1);
    *launch = (glh_launch){
        .metadata = g_array_new(false, false, sizeof(struct glh_metadata)),
        .environment = g_get_environ(),
        .settings = GLH_DEFAULT_SETTINGS,
        .files = g_ptr_array_new_with_free_func(g_free),
        .given = g_ptr_array_new_with_free_func(g_free),
        .gate = -1,
    };
    return launch;
}

void glh_launch_free(glh_launch *launch)
{
    if (launch->gate >= 0)
        close(launch->gate);
    g_array_unref(launch->metadata);
    g_strfreev(launch->environment);
    g_strfreev(launch->command);
    g_free(launch->program);
    g_free(launch->obstacle);
    g_free(launch->output);
    g_ptr_array_unref(launch->files);
    g_ptr_array_unref(launch->given);
    g_free(launch);
}

static bool add_library(glh_launch *launch, GError **error)
{
    g_autofree char *found = glh_find_own_file("libglheap.so");
    if (!found)
        return glh_fail(error, "libglheap.so is neither beside glheap nor installed with it; "
                               "build or install glheap again");
    g_autofree char *library = glh_preloadable_path(found, error);
    if (!library)
        return false;
    const char *others = g_environ_getenv(launch->environment, "LD_PRELOAD");
    g_autofree char *list = g_strjoin(":", library, others && *others ? others : NULL, NULL);
    glh_launch_setenv(launch, "LD_PRELOAD", list);
    return true;
}

static void note_command(glh_launch *launch)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (char **word = launch->command; *word && line->len < GLH_MAX_TEXT_BYTES; word++) {
        g_autofree char *quoted = glh_shell_word(*word);
        g_string_append_printf(line, "%s%s", line->len ? " " : "", quoted);
    }
    g_string_truncate(line, GLH_MAX_TEXT_BYTES);
    struct glh_metadata entry = {GLH_META_COMMAND, g_intern_string(line->str)};
    g_array_append_val(launch->metadata, entry);
}

/* It stays open for as long as we run. Without one, each new image has limits of its own. */
static int open_ledger(uint64_t run_id)
{
    g_autofree char *name = g_strdup_printf(GLH_LEDGER_NAME "%" PRIx64, run_id);
    struct rlimit limit = {0}; /* it holds for a memfd too */
    getrlimit(RLIMIT_FSIZE, &limit);
    int made = limit.rlim_cur < sizeof(struct glh_ledger)
                   ? -1
                   : memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    bool is_ready = made >= 0 && fallocate(made, 0, 0, sizeof(struct glh_ledger)) == 0 &&
                    fcntl(made, F_ADD_SEALS, F_SEAL_SHRINK) == 0;
    int kept = is_ready ? fcntl(made, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : 0;
    if (made >= 0)
        close(made);
    return MAX(kept, 0);
}

bool glh_launch_prepare(glh_launch *launch, char **command, GError **error)
{
    if (!command[0])
        return glh_fail(error, "no program given; write: %s -- ./prog ARGS", g_get_prgname());
    launch->command = g_strdupv(command);
    note_command(launch);
    if (!glh_launch_check_program(launch, error) || !glh_launch_check_spares(launch, error))
        return false;
    if (!launch->obstacle)
        glh_launch_check_output(launch);
    launch->run_id = (uint64_t)g_random_int() << 32 | g_random_int() | 1;
    g_autofree char *run =
        g_strdup_printf("%" PRIx64 ":%x:%x", launch->run_id, getpid(), open_ledger(launch->run_id));
    glh_launch_setenv(launch, GLH_RUN_VARIABLE, run);
    return launch->obstacle || add_library(launch, error);
}

static sigset_t watched_signals(void)
{
    static const int numbers[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGWINCH};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaddset(&set, numbers[i]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigaddset(&set, number);
    return set;
}

static void take_signals(glh_launch *launch)
{
    sigset_t watched = watched_signals();
    sigprocmask(SIG_BLOCK, &watched, &launch->old_mask);
    /* While SIGCHLD is ignored the kernel discards exit statuses. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &launch->old_child_action);
}

static void restore_signals(const glh_launch *launch)
{
    sigaction(SIGCHLD, &launch->old_child_action, NULL);
    sigprocmask(SIG_SETMASK, &launch->old_mask, NULL);
}

/* Waits for a byte at the gate, and sends errno back through it if exec fails. */
static _Noreturn void become_program(glh_launch *launch, char **wrapper, int gate)
{
    g_autofree char *output = glh_launch_output_for(launch, getpid());
    glh_launch_setenv(launch, "GLHEAP_OUTPUT", output);
    GStrvBuilder *words = g_strv_builder_new();
    if (wrapper)
        glh_add_words(words, (const char **)wrapper);
    glh_add_words(words, (const char **)launch->command);
    if (launch->quiet)
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
    char go;
    if (read(gate, &go, 1) == 1) {
        restore_signals(launch);
        execvpe(wrapper ? wrapper[0] : launch->program, g_strv_builder_end(words),
                launch->environment);
        send(gate, &errno, sizeof errno, MSG_NOSIGNAL);
    }
    _exit(127);
}

bool glh_launch_fork(glh_launch *launch, char **wrapper, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return glh_fail(error, "cannot start %s: %s", launch->command[0], g_strerror(errno));
    take_signals(launch);
    launch->gate = ends[0];
    launch->pid = fork();
    if (launch->pid == 0) {
        close(ends[0]);
        become_program(launch, wrapper, ends[1]);
    }
    int cause = errno;
    close(ends[1]);
    if (launch->pid < 0) {
        restore_signals(launch);
        return glh_fail(error, "cannot start %s: %s", launch->command[0], g_strerror(cause));
    }
    launch->output = glh_launch_output_for(launch, launch->pid);
    return true;
}

bool glh_launch_start(glh_launch *launch, char **wrapper, GError **error)
{
    if (!launch->pid && !glh_launch_fork(launch, wrapper, error))
        return false;
    int cause = 0;
    launch->watcher = glh_watcher_start(launch->pid);
    send(launch->gate, "", 1, MSG_NOSIGNAL);
    bool failed = recv(launch->gate, &cause, sizeof cause, MSG_WAITALL) == sizeof cause;
    close(launch->gate);
    launch->gate = -1;
    if (!failed)
        return true;
    glh_watcher_stop(launch->watcher);
    waitpid(launch->pid, NULL, 0);
    restore_signals(launch);
    return glh_fail(error, "cannot run %s: %s", wrapper ? wrapper[0] : launch->command[0],
                    cause == ENOENT ? "the loader that it was linked for is missing"
                                    : g_strerror(cause));
}

static bool is_for_program(const glh_launch *launch, const siginfo_t *signal)
{
    if (signal->si_signo == SIGCHLD)
        return false;
    if (glh_watcher_has_signal(launch->watcher, signal->si_signo) &&
        getpgid(launch->pid) == getpgrp())
        return false;
    /* A terminal signals the whole group, but tells only the session's leader of a hang-up. */
    if (signal->si_code == SI_KERNEL)
        return signal->si_signo == SIGHUP && getsid(0) == getpid();
    return signal->si_pid != launch->pid;
}

void glh_launch_wait(glh_launch *launch, void (*tick)(void *data), void *data)
{
    const sigset_t watched = watched_signals();
    const struct timespec tenth = {.tv_nsec = 100000000}, no_time = {0};
    while (wait4(launch->pid, &launch->wait_status, WNOHANG, &launch->usage) == 0) {
        siginfo_t signal;
        if (sigtimedwait(&watched, &signal, tick ? &tenth : NULL) > 0 &&
            is_for_program(launch, &signal))
            kill(launch->pid, signal.si_signo);
        if (tick)
            tick(data);
    }
    glh_watcher_stop(launch->watcher);
    /* The signal that ended the program may be waiting for us too. */
    while (sigtimedwait(&watched, NULL, &no_time) > 0)
        continue;
    restore_signals(launch);
    glh_launch_find_files(launch);
}

int glh_launch_pass_status(const glh_launch *launch)
{
    if (!WIFSIGNALED(launch->wait_status))
        return WEXITSTATUS(launch->wait_status);
    int number = WTERMSIG(launch->wait_status);
    fflush(NULL);
    prctl(PR_SET_DUMPABLE, 0); /* a core of ours would overwrite the program's */
    signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    raise(number);
    return 128 + number;
}

/* A service manager signals the processes one after the other. */
static const struct timespec patience = {.tv_nsec = 20000000};

static void close_all_but(int kept)
{
    GDir *folder = g_dir_open("/proc/self/fd", 0, NULL);
    int last = STDERR_FILENO;
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        last = MAX(last, (int)g_ascii_strtoll(name, NULL, 10));
    for (int descriptor = 0; descriptor <= last; descriptor++)
        if (descriptor != kept)
            close(descriptor);
}

static _Noreturn void watch(int socket, pid_t program)
{
    sigset_t set;
    sigfillset(&set);
    sigprocmask(SIG_SETMASK, &set, NULL);
    close_all_but(socket);
    /* Whoever signals "glheap" by name means the launcher alone. */
    prctl(PR_SET_NAME, "watcher");
    memset(program_invocation_name, '-', strlen(program_invocation_name));
    for (int number; recv(socket, &number, sizeof number, MSG_WAITALL) == sizeof number;) {
        sigemptyset(&set);
        sigaddset(&set, number);
        bool has_signal = sigtimedwait(&set, NULL, &patience) == number;
        send(socket, &has_signal, sizeof has_signal, MSG_NOSIGNAL);
    }
    kill(program, SIGKILL);
    _exit(0);
}

struct glh_watcher glh_watcher_start(pid_t program)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct glh_watcher){0};
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        watch(ends[1], program);
    }
    close(ends[1]);
    if (pid < 0)
        close(ends[0]);
    return (struct glh_watcher){MAX(pid, 0), ends[0]};
}

bool glh_watcher_has_signal(struct glh_watcher watcher, int number)
{
    bool has_signal = false;
    if (watcher.pid && send(watcher.socket, &number, sizeof number, MSG_NOSIGNAL) == sizeof number)
        recv(watcher.socket, &has_signal, sizeof has_signal, 0);
    return has_signal;
}

void glh_watcher_stop(struct glh_watcher watcher)
{
    if (!watcher.pid)
        return;
    kill(watcher.pid, SIGKILL);
    waitpid(watcher.pid, NULL, 0);
    close(watcher.socket);
}
