/* What the parts of the launcher share. */
#pragma once
#include "cli/launch/launch.h"

/* Sets `program`, and `obstacle` if the program cannot take the library. */
bool glh_launch_check_program(glh_launch *launch, GError **error);

/* The absolute pattern for the first process's file. */
char *glh_launch_output_for(const glh_launch *launch, pid_t pid);

/* Fails if the output is the program or one of its inputs. */
bool glh_launch_check_spares(const glh_launch *launch, GError **error);

/* Sets `obstacle` if the output plainly cannot be written. */
void glh_launch_check_output(glh_launch *launch);

void glh_launch_find_files(glh_launch *launch);
