/* Runs a program under the installed Memcheck or Helgrind, and reads the logs as they are written.
 */
#pragma once
#include "cli/launch/launch.h"

struct glh_checker_options {
    bool finds_races;
    bool keeps_stdout; /* sends the program's to stderr */
    char **valgrind;   /* further words; may be NULL */
};

/* Adds a glh_checker_log to `logs` for each program that ran. A damaged log is cut short, and adds
 * a sentence to `damage`. */
bool glh_run_checker(glh_launch *launch, char **command, const struct glh_checker_options *options,
                     GPtrArray *logs, GPtrArray *damage, GError **error);
