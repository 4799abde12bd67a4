/* For commands that run a program more than once. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

/* Runs `glheap COMMAND -o OUTPUT OPTIONS -- PROGRAM`, and drops its standard output. If that writes
 * no recording it has said why, and `error` stays unset. `options` are char *. */
bool glh_run_subcommand(const char *command, const GPtrArray *options, const char *output,
                        char **program, GError **error);

/* Where standard input stood before the first run. */
struct glh_input_mark {
    off_t start;
    bool was_empty;
};

struct glh_input_mark glh_input_mark(void);

/* Fails if a run has used up input that cannot be read again. */
bool glh_input_rewind(struct glh_input_mark mark, GError **error);

/* A path as --output takes it. */
char *glh_output_pattern(const char *path);
