/* What /proc and /sys say of this machine and this process. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A file of /proc/sys/kernel, or `otherwise`. */
int64_t glh_kernel_setting(const char *name, int64_t otherwise);

enum { GLH_UNKNOWN_FILTERS = INT32_MAX };

/* How many seccomp filters the calling thread is under, or GLH_UNKNOWN_FILTERS. */
uint32_t glh_seccomp_filters(void);

/* Whether the calling thread has come under its first filter since glh_note_seccomp_mode. A runtime
 * that makes its own system calls can install one unseen. */
void glh_note_seccomp_mode(void);
bool glh_seccomp_mode_changed(void);
