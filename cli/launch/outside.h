/* Records from outside: a process that is running already, or a program that cannot take the
 * library. */
#pragma once
#include "cli/launch/launch.h"

/* Samples until the time in the settings is up, the processes have ended, or a signal asks us to
 * stop. Then packs the files, and lists them in `launch`. */
bool glh_record_running(glh_launch *launch, pid_t pid, GError **error);

/* In place of glh_launch_start, glh_launch_wait and glh_launch_pack. If the program cannot be
 * sampled, it says why and runs it all the same. */
bool glh_record_from_outside(glh_launch *launch, GError **error);
