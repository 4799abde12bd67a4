/* Answers the simulator's questions while `whatif` runs; format/whatif.h has the protocol. */
#pragma once
#include "cli/launch/launch.h"

typedef struct glh_planner glh_planner;

/* Listens in `folder`, where the run's recordings will be. Borrows both arguments. */
glh_planner *glh_planner_new(const char *folder, const GPtrArray *changes, GError **error);
void glh_planner_free(glh_planner *planner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_planner, glh_planner_free)

/* A new string: the tool's option that leads it here. */
char *glh_planner_option(const glh_planner *planner);

/* Takes the place of glh_launch_wait. Once a change proves impossible, it ends the program and
 * fails with the cause. */
bool glh_planner_serve(glh_planner *planner, glh_launch *launch, GError **error);
