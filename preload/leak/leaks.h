/* The leak scan. Each of these does nothing unless the scan was asked for. */
#pragma once
#include "arch_leak.h"

/* Once for each recording, after the allocator is known. */
void glh_leaks_start(void);

/* A seccomp filter, or whatever else disabled the library, rules the scan out. */
void glh_leaks_forbid(void);

/* Before an exec, and with false after one that failed. */
void glh_leaks_note_exec(bool begins);

/* Scans and writes the results. True if the file must stay: there are leaks, or no scan. */
bool glh_leaks_scan(const struct glh_exit_context *exit_context);
