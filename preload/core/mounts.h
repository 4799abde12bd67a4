/* The mounts of a process in a container, by which a report finds its binaries from outside. */
#pragma once

/* Writes them to the recording if the launcher is in another mount namespace. */
void glh_mounts_write(void);
