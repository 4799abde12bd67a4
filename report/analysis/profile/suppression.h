/* LeakSanitizer's suppressions: lines of `leak:PATTERN`. */
#pragma once
#include "report/symbols/symbols.h"

/* Appends a file's patterns to an array that frees its strings with g_free. */
bool glh_suppressions_read(const char *path, GPtrArray *patterns, GError **error);

typedef struct glh_suppression {
    char *pattern;
    uint64_t bytes, blocks; /* that it suppressed */
} glh_suppression;

glh_suppression *glh_suppression_new(const char *pattern);
void glh_suppression_free(glh_suppression *suppression);

/* Finds the suppressions that match a name in a time that hardly grows with their number. */
typedef struct glh_suppression_index glh_suppression_index;
/* Borrows an array of glh_suppression. */
glh_suppression_index *glh_suppression_index_new(const GPtrArray *suppressions);
void glh_suppression_index_free(glh_suppression_index *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_suppression_index, glh_suppression_index_free)

/* The first that matches the function, its symbols, the source file or the binary; or NULL. The
 * location's callers are not tried. */
glh_suppression *glh_suppression_find(glh_suppression_index *index,
                                      const struct glh_location *location);
