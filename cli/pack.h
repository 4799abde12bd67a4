/* Packing, for the commands that make recordings. */
#pragma once
#include "report/read/recording.h"

/* Packs each file (char *) in place, and reads each binary once. `metadata` (struct glh_metadata,
 * or NULL) are added to the first. A file whose writer lives is left alone. Says of each file that
 * cannot be packed why, which leaves it as it was, and returns how many those are. */
size_t glh_pack_files(const GPtrArray *paths, const GArray *metadata);

/* Packs a recording that is in memory and saves it, by rename and for its owner only. */
bool glh_pack_to(const char *path, GBytes *recording, const GArray *metadata, GError **error);

/* Fails, as that does, if `path` is a symbolic link, no regular file, or a recording whose writer
 * lives. */
bool glh_check_replaceable(const char *path, GError **error);
