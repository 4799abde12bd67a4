/* What a launcher may ask about this machine's perf_event, before it runs a program. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How many seccomp filters the calling thread is under; very many if that cannot be known. */
uint32_t glh_check_filters(void);

/* Makes each system call that the library avoids under a seccomp filter. For a throwaway child. */
void glh_check_risky_calls(const char *sysfs);

enum { GLH_MOST_CORE_KINDS = 4 };

/* Stores the PMU type of each kind of core, and returns how many; 0 unless it is a hybrid. */
unsigned glh_check_hybrid_pmus(const char *sysfs, uint32_t types[GLH_MOST_CORE_KINDS]);

/* Writes the cause and the remedy, if a counter of user-mode events failed to open with `error`. */
void glh_check_explain(const char *sysfs, int error, char *text, size_t capacity);
