/* Runs a program under the simulator, for sim, trace and compare. */
#pragma once
#include "cli/launch/launch.h"
#include "cli/launch/sim_caches.h"

/* Takes the place of glh_launch_prepare, and returns the wrapper for glh_launch_start. Fails if the
 * geometry is impossible, the simulator is missing, or the program cannot take the library. Each of
 * `tool_options`, which ends with NULL or is NULL, is passed to the tool. */
char **glh_sim_prepare(glh_launch *launch, char **command, const glh_cache_options *caches,
                       const char *const *tool_options, GError **error);

/* Fails if the run has ended without a recording. */
bool glh_sim_check_ran(const glh_launch *launch, GError **error);
