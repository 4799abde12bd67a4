/* One line on stderr that tells what long work is at, and for how long it has run. It shows only on
 * a terminal, and only once the work has taken a second. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* Begins the work, or names its next step. The line keeps ticking between calls. */
void glh_progress(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Erases the line. Call it before anything else is printed. */
void glh_progress_end(void);

/* Whether a stream is a terminal that takes escape sequences. */
bool glh_takes_escapes(FILE *stream);

/* The columns of the terminal that a stream leads to, or 0. */
int glh_columns_of(FILE *stream);
