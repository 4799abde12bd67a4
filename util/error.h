/* Errors and messages of everything that runs outside the profiled process. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* Sets `error` to one line that names the cause and the remedy. Returns false. */
bool glh_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Prints "glheap: " and one line on stderr, in place of any progress. */
void glh_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A copy of foreign text that is valid UTF-8 and has no control characters, so that it can
 * neither break a line, reorder one nor command a terminal. */
char *glh_printable(const char *text);

/* When memory runs out, the command says so and ends with this status. */
extern int glh_status_without_memory;
