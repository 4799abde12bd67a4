/* Works out, from one executable mapping, where a whole binary lay in memory. */
#pragma once
#include <glib.h>
#include <stdbool.h>

#include "format/recording.h"

/* What a perf.data knows of the mapping. */
struct glh_perf_image {
    const char *path;
    uint64_t start, end, file_offset;
    uint64_t inode;   /* or 0 */
    GBytes *build_id; /* or NULL */
};

/* Fills `module` but for its id, path, flags and time. Returns the path of the very binary that was
 * mapped, which may be perf's copy; or NULL, and then `module` covers just the mapping. */
char *glh_perf_find_binary(const struct glh_perf_image *image, int64_t written_ns,
                           struct glh_module *module);
