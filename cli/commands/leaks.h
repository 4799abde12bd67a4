/* The leak options of record and report. */
#pragma once
#include "cli/launch/launch.h"
#include "report/analysis/profile/profile.h"

typedef struct glh_leak_options {
    char **files;
    gboolean fail;       /* --fail-on-leak */
    GPtrArray *patterns; /* char *; set by read */
} glh_leak_options;

void glh_leak_options_clear(glh_leak_options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(glh_leak_options, glh_leak_options_clear)

/* Offers --suppressions. */
void glh_leak_options_add(glh_leak_options *options, GOptionContext *context);

/* Reads the files that were named, or else the one in GLHEAP_SUPPRESSIONS. */
bool glh_leak_options_read(glh_leak_options *options, GError **error);

/* For record: reads them, and has the recording carry their patterns. */
bool glh_leak_options_store(glh_leak_options *options, glh_launch *launch, GError **error);

/* For record: says on stderr what the scans found, if they were asked for. */
void glh_leaks_announce(const glh_launch *launch);

/* For --fail-on-leak, once the output is written. Returns the exit status. */
int glh_leaks_gate(const glh_profile *profile, GError **error);
