/* The lines of a text trace, from a file or a pipe, compressed with zstd or not. */
#pragma once
#include <glib.h>
#include <stdbool.h>

typedef struct glh_trace_lines glh_trace_lines;

/* "-" is stdin. */
glh_trace_lines *glh_trace_lines_open(const char *path, GError **error);
void glh_trace_lines_close(glh_trace_lines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_trace_lines, glh_trace_lines_close)

/* Returns the next line without its ending, valid until the next call, and sets `*end` to its
 * terminator. Returns NULL at the end, and on an error. */
char *glh_trace_lines_next(glh_trace_lines *lines, char **end, GError **error);

/* Of the last line, from 1. */
guint64 glh_trace_lines_number(const glh_trace_lines *lines);
