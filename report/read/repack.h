/* Copies a recording without its unused space. Chunks of kinds that we do not know are kept. */
#pragma once
#include "report/read/cursor.h"
#include "report/read/recording.h"

/* The packed file. `metadata` (struct glh_metadata, or NULL) is added, and `names` (or NULL) take
 * the place of any that it had. */
GBytes *glh_repack(glh_cursor *cursor, const GArray *metadata, GBytes *names);

/* Appends a packed recording to another. glh_repack leaves such members out. False if it is too
 * large for a chunk. */
bool glh_join(GString *file, GBytes *member);
