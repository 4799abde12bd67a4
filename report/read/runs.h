/* Finds the recordings of a run: its first process's, and beside it those of the descendants. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* Paths (char *): each of `paths` and, after a run's first file, its descendants'; after a joined
 * one, its members'. No file comes twice, nor does a copy of a descendant's. A path that is no
 * recording is passed on, and so is a damaged file with a descendant's name. */
GPtrArray *glh_run_files(char *const *paths, bool with_descendants);

/* The paths that stand for the run that was last written to in this folder, and for the other ranks
 * of its job; for g_strfreev. */
char **glh_newest_run(GError **error);
