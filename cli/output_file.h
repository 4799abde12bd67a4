/* The file that -o names. For `export`, `html` and `trace`, NULL and "-" are stdout. */
#pragma once
#include "report/analysis/profile/profile.h"

/* Fails if `path` is a program or a library, our standard input, or a file that one of `words` (a
 * command line, or NULL) names, whole or after "=". */
bool glh_outfile_check_spares(const char *path, char *const *words, GError **error);

/* The same, and fails too for a recording, a folder, or a file in no folder. */
bool glh_outfile_check(const char *path, char *const *words, GError **error);

/* Fails if `path` is a source file of the profiled program. */
bool glh_outfile_check_sources(const char *path, const glh_profile *profile, GError **error);

/* Replaces a file whole or not at all. Only its owner may read it, as it holds a program's names.
 */
bool glh_outfile_replace(const char *path, const void *data, size_t bytes, GError **error);

/* The same, but stdout, a pipe or a device is written to as it is. */
bool glh_outfile_write(const char *path, const GString *bytes, GError **error);

bool glh_outfile_is_stdout(const char *path);
