/* The one bounded way into a recording's bytes: its header, then chunk after chunk. */
#pragma once
#include <glib.h>
#include <stdbool.h>

#include "format/recording.h"

typedef struct glh_cursor {
    struct glh_header header;
    struct glh_chunk chunk; /* the current one */
    bool truncated;         /* set once the walk meets a cut or a damaged chunk */
    bool being_written;

    int descriptor; /* -1 when reading `memory` */
    GBytes *memory;
    uint64_t base; /* where it starts in a joined file, or 0 */
    uint64_t file_bytes;
    uint64_t at, next;
    GByteArray *payload;
} glh_cursor;

/* Both fail unless there is a whole header of a version that we read. A process within a joined
 * file has the path FILE@OFFSET. */
glh_cursor *glh_cursor_open(const char *path, GError **error);
glh_cursor *glh_cursor_over(const char *path, GBytes *bytes, GError **error);

void glh_cursor_free(glh_cursor *cursor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_cursor, glh_cursor_free)

/* The paths (char *) of the processes that are joined to this one. */
GPtrArray *glh_cursor_members(glh_cursor *cursor, const char *path);

/* Starts again, with the header as it is now. */
void glh_cursor_rewind(glh_cursor *cursor);

/* Moves to the next chunk that is written and not thinned away. */
bool glh_cursor_next(glh_cursor *cursor);

/* What the file has of the chunk's filled part; nothing if a writer reused it meanwhile. It is
 * aligned for any record, and lasts until the next call. */
const uint8_t *glh_cursor_payload(glh_cursor *cursor, size_t *bytes);
