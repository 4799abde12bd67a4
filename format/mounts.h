/* The mounts of a process that ran in another mount namespace than its launcher. */
#pragma once

/* The text is a line of /proc/PID/mountinfo, and the number its place there. */
#define GLH_META_MOUNT_PREFIX "mount."
