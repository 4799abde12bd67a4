/* LeakSanitizer's suppressions: lines of `leak:PATTERN`. */
#pragma once
#include "report/symbols/symbols.h"

/* Appends a file's patterns to an array that frees its strings with g_free. */
bool glh_suppressions_read(const char *path, GPtrArray *patterns, GError **error);

typedef struct glh_suppression {
    char *pattern;
    uint64_t bytes, blocks; /* that it suppressed */
    GPtrArray *globs;       /* private */
} glh_suppression;

glh_suppression *glh_suppression_new(const char *pattern);
void glh_suppression_free(glh_suppression *suppression);

/* Tries the function, the source file and the binary, but not the location's callers. */
bool glh_suppression_matches(const glh_suppression *suppression,
                             const struct glh_location *location);
