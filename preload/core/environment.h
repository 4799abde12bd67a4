/* What the process was started with: its settings, and its place in the run. */
#pragma once
#include <limits.h>

#include "format/settings.h"
#include "preload/core/job.h"

/* Passed across an exec by a process whose seccomp filter would kill us. */
#define GLH_CONFINED_VARIABLE "GLHEAP_CONFINED"

extern GLH_PRIVATE struct glh_environment {
    uint64_t run_id;
    uint64_t launcher, ledger_descriptor; /* or 0 */
    struct glh_job job;
    uint32_t harmless_filters;
    bool descendant;  /* not the first process of its run */
    bool lazy_output; /* a child that is no rank: it gets a file only if it takes a sample */
    const char *sysfs;
    const char *name; /* the last part of the program's path */
    char program[PATH_MAX];
    char folder[PATH_MAX]; /* the working one, at start-up */
    char host[65];
} glh_environment;

/* From the process's first stack, since `environ` may not be set yet. NULL if unset or empty. */
const char *glh_variable(const char *name);

/* Returns false, having said why on stderr, if a setting is bad. */
bool glh_read_environment(struct glh_settings *settings);

/* Copies a list of variables, which may be NULL, into `room`, and adds GLH_CONFINED_VARIABLE. */
size_t glh_confined_variables_bytes(char *const *variables);
char **glh_confined_variables(char *const *variables, char **room);

void glh_environment_note_library(const char *path);

/* Whether an image that is started with these variables will join the run. */
bool glh_variables_join_run(char *const *variables);
