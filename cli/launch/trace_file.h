/* A text file that is written as a stream, and compressed if its name ends in ".zst". */
#pragma once
#include <glib.h>
#include <stdbool.h>

typedef struct glh_trace_file glh_trace_file;

/* "-" is stdout. With `append`, what the file holds is kept. */
glh_trace_file *glh_trace_file_open(const char *path, bool append, GError **error);
bool glh_trace_file_write(glh_trace_file *file, const GString *text, GError **error);

/* Completes the file and frees it. `error` may be NULL. */
bool glh_trace_file_close(glh_trace_file *file, GError **error);
