/* Where `export`, `html` and `trace` write. NULL and "-" are stdout. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* Fails, before any work is done, for a path that must not or cannot be written: a recording, a
 * folder, or a file in no folder. */
bool glh_export_check_output(const char *path, GError **error);

/* Replaces a file whole or not at all. Only its owner may read it, as with the recording whose
 * names it holds. A pipe or a device is written to as it is. */
bool glh_export_write_output(const char *path, const GString *bytes, GError **error);

bool glh_export_is_stdout(const char *path);
