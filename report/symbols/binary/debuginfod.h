/* Downloads files from the servers in DEBUGINFOD_URLS, into the cache that gdb and perf use. */
#pragma once
#include "report/symbols/binary/files.h"

enum glh_download { GLH_DOWNLOAD_DEBUG_FILE, GLH_DOWNLOAD_BINARY };

/* Returns the cached file's path, or NULL. `name` is for the progress line. */
char *glh_debuginfod_fetch(enum glh_download what, const struct glh_module *build,
                           const char *name);

/* Why downloads failed, other than that no server has the file; or NULL. */
const char *glh_debuginfod_failure(void);
