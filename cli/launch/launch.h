/* Runs a program under the library, for record, sim, trace, compare and doctor:
 *
 *     g_autoptr(glh_launch) launch = glh_launch_new();
 *     glh_launch_add_options(launch, context, names);
 *     char **command = glh_launch_parse(launch, context, argc, argv, error);
 *     glh_launch_prepare(launch, command, error);
 *     glh_launch_start(launch, NULL, error);
 *     glh_launch_wait(launch, NULL, NULL);
 *     glh_launch_pack(launch);
 *     return glh_launch_pass_status(launch);
 */
#pragma once
#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>

#include "cli/launch/watcher.h"
#include "format/settings.h"

typedef struct glh_launch {
    GArray *metadata; /* struct glh_metadata that pack adds to the first file; text is borrowed */

    /* Callers may change these two until the start. */
    char **environment; /* the program's; starts as a copy of ours */
    bool quiet;         /* sends the program's stdout to /dev/null */

    struct glh_settings settings; /* set by parse and by set */

    /* Set by prepare. */
    char **command;
    char *program;  /* where command[0] was found */
    char *obstacle; /* why it cannot be profiled, with the remedy; or NULL */
    bool is_static; /* that is the obstacle, so it can be sampled from outside */
    uint64_t run_id;

    /* Set by fork or start. */
    pid_t pid;
    char *output; /* GLHEAP_OUTPUT: absolute, and still a pattern */

    /* Set by wait. */
    int wait_status;
    struct rusage usage; /* with the descendants that were waited for */
    GPtrArray *files;    /* char *: the run's recordings, the first process's first; may be empty */

    /* Private. */
    GPtrArray *given;
    int gate;
    struct glh_watcher watcher;
    sigset_t old_mask;
    struct sigaction old_child_action;
} glh_launch;

glh_launch *glh_launch_new(void);
void glh_launch_free(glh_launch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_launch, glh_launch_free)

/* Offers the options of format/settings.h that have these names, or all of them for NULL. */
void glh_launch_add_options(glh_launch *launch, GOptionContext *context, const char *const *names);

/* Parses the options up to "--" or the first other word, and checks the settings, those from the
 * environment too. Returns the remaining words, borrowed from argv (maybe none), or NULL. */
char **glh_launch_parse(glh_launch *launch, GOptionContext *context, int argc, char **argv,
                        GError **error);

/* As if --NAME=TEXT had been given. */
bool glh_launch_set(glh_launch *launch, const char *name, const char *text, GError **error);

void glh_launch_setenv(glh_launch *launch, const char *variable, const char *value);

/* Checks the program, and puts the library and a new run ID in the environment. Fails if there is
 * no command, or it is missing or not executable, or the output would replace it or its input. A
 * program that is static, set-uid or not x86-64, or an output that cannot be written, sets
 * `obstacle` and leaves the library out: the caller says so or refuses. */
bool glh_launch_prepare(glh_launch *launch, char **command, GError **error);

/* Makes the process but holds it before exec, for a caller that needs its PID first. `wrapper`, if
 * any, is a path and arguments that go before the command. The process inherits each descriptor
 * that is not close-on-exec. */
bool glh_launch_fork(glh_launch *launch, char **wrapper, GError **error);

/* Runs the program, after glh_launch_fork unless that was called. From now until the wait ends,
 * signals that would end us are blocked. */
bool glh_launch_start(glh_launch *launch, char **wrapper, GError **error);

/* Waits for the program and passes on the signals that are sent to us alone, and not to
 * our process group. Calls `tick`, if any, ten times a second. Then finds the run's files. */
void glh_launch_wait(glh_launch *launch, void (*tick)(void *data), void *data);

/* Packs the run's files whose writers have ended, and says so of any that cannot be packed. */
void glh_launch_pack(const glh_launch *launch);

/* Says on stderr what was written and how to see it, and how the program died if it did. */
void glh_launch_announce(const glh_launch *launch);

/* Returns the program's exit status. If a signal ended it, ends us with the same: call it last. */
int glh_launch_pass_status(const glh_launch *launch);

/* Finds a file of ours, such as "libglheap.so": beside the executable, as in the build folder, or
 * in the installed tree's lib or libexec/glheap. Returns a new absolute path, or NULL. */
char *glh_find_own_file(const char *name);

/* The same file by a path that LD_PRELOAD can hold. One with a space, colon or dollar sign is
 * reached through a link to its folder, kept in the user's own folder under /tmp. */
char *glh_preloadable_path(const char *path, GError **error);
