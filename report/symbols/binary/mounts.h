/* Finds the files of a process that ran in a container. */
#pragma once
#include "report/read/recording.h"

/* Where a file that the process saw at `path` is for us, interned; or NULL. */
const char *glh_path_outside(const glh_recording *recording, const char *path);
