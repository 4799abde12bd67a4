/* Runs the cache model on a text trace. */
#pragma once
#include "format/geometry.h"
#include "import/output.h"

/* `path` may be "-". Calls `progress` now and then. */
bool glh_replay_trace(const char *path, const struct glh_geometry *geometry, bool explain,
                      void (*progress)(uint64_t lines), glh_output *output, GError **error);
