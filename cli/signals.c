#include "cli/signals.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

static volatile sig_atomic_t is_holding, held_signal;
static char *volatile scratch;
static pid_t scratch_owner; /* a forked child has our handlers until its exec */

/* Safe in a signal handler, which opendir is not. */
static void remove_folder(const char *path)
{
    _Alignas(struct dirent64) char entries[4096];
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (long bytes; (bytes = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;)
        for (char *at = entries; at < entries + bytes; at += ((struct dirent64 *)at)->d_reclen)
            unlinkat(folder, ((struct dirent64 *)at)->d_name, 0);
    if (folder >= 0)
        close(folder);
    rmdir(path);
}

static void on_signal(int number)
{
    if (is_holding) {
        /* Past the limit on file size, the write fails and says so. */
        held_signal = number == SIGXFSZ ? held_signal : number;
        return;
    }
    if (scratch && getpid() == scratch_owner)
        remove_folder(scratch);
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_signals(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ};
    struct sigaction old, ours = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(numbers[i], &ours, NULL);
}

void glh_signals_hold(void)
{
    is_holding = true;
    catch_signals();
}

void glh_signals_release(void)
{
    is_holding = false;
    if (held_signal)
        raise(held_signal);
}

const char *glh_scratch_make(const char *template, GError **error)
{
    glh_signals_hold();
    scratch_owner = getpid();
    scratch = g_dir_make_tmp(template, error);
    glh_signals_release();
    return scratch;
}

void glh_scratch_remove(void)
{
    char *path = scratch;
    if (path)
        remove_folder(path);
    scratch = NULL;
    g_free(path);
}
