/* Runs the cache model on a text trace. */
#pragma once
#include "format/geometry.h"
#include "import/output.h"

/* Returns the recording, or NULL. `path` may be "-". Calls `progress` now and then. */
glh_output *glh_replay_trace(const char *path, const struct glh_geometry *geometry, bool explain,
                             void (*progress)(uint64_t lines), GError **error);
