/* Text for a terminal. Whatever is printed here goes through glh_printable, so foreign text may be
 * passed as it is, and no argument can hold a line break or a colour. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "format/sources.h"

struct glh_terminal {
    FILE *stream;
    int width;    /* $COLUMNS, else the terminal's, else 100; at least 40 */
    bool colour;  /* a terminal, not "dumb", and no NO_COLOR */
    bool unicode; /* the locale is UTF-8 */
};

struct glh_terminal glh_terminal_on(FILE *stream);

enum glh_style { GLH_PLAIN, GLH_BOLD, GLH_DIM, GLH_BAD, GLH_WARNING, GLH_GOOD, GLH_ACCENT };

/* A blank line, then a bold one. */
void glh_heading(const struct glh_terminal *terminal, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Wraps at spaces. `lead` ("", "  ", "1. ", "  Change: ") starts the first line, and the others are
 * indented as far. */
void glh_paragraph(const struct glh_terminal *terminal, enum glh_style style, const char *lead,
                   const char *format, ...) G_GNUC_PRINTF(4, 5);

/* A part of a line, neither wrapped nor cut: for a command to copy, or a drawing. */
void glh_print(const struct glh_terminal *terminal, enum glh_style style, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void glh_newline(const struct glh_terminal *terminal);

/* A word for a command that the user may paste: in quotes if a shell would need them. */
char *glh_shell_word(const char *word);

/* The columns that printable text takes. */
int glh_text_width(const char *text);

/* A table that fits the terminal. Add the columns, then the cells row by row. A column whose cells
 * are all empty is left out. */
typedef struct glh_grid glh_grid;

enum glh_column_kind {
    GLH_COLUMN_NUMBER, /* to the right, never cut */
    GLH_COLUMN_WORD,   /* to the left, never cut */
    GLH_COLUMN_NAME,   /* loses its middle if need be */
    GLH_COLUMN_TEXT,   /* loses its end */
    GLH_COLUMN_PROSE,  /* wraps */
};

glh_grid *glh_grid_new(const struct glh_terminal *terminal, int indent);
void glh_grid_free(glh_grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_grid, glh_grid_free)

/* Where the terminal is too narrow, the column with the highest `spare` goes first; 0 always stays.
 * If every head is "", no line of heads is printed. */
void glh_grid_column(glh_grid *grid, const char *head, enum glh_column_kind kind, int spare);

void glh_grid_cell(glh_grid *grid, const char *format, ...) G_GNUC_PRINTF(2, 3);
void glh_grid_styled(glh_grid *grid, enum glh_style style, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void glh_grid_skip(glh_grid *grid, int cells);

/* A cell with a bar that is `width` long at a fraction of 1. */
void glh_grid_bar(glh_grid *grid, double fraction, int width);

/* Ends the row, if one is begun, and adds wrapped text that runs from a column to the right edge.
 */
void glh_grid_note(glh_grid *grid, int column, enum glh_style style, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

const struct glh_terminal *glh_grid_terminal(const glh_grid *grid);

void glh_grid_print(const glh_grid *grid);

/* A figure lasts to the end of its statement: printf("%s", glh_size(bytes).text). */
struct glh_figure {
    char text[32];
};

struct glh_figure glh_size(double bytes);       /* 312 B, 4.00 KiB, 35.2 MiB */
struct glh_figure glh_count(double count);      /* 312, 9999, 12.3k, 1.94M */
struct glh_figure glh_exact(uint64_t count);    /* 1,940,312 */
struct glh_figure glh_seconds(double seconds);  /* 12.0 ms, 3.02 s, 7200 s */
struct glh_figure glh_percent(double fraction); /* 0%, <0.1%, 52.1%, 100% */

/* A cost in its source's unit: "3.02 s" for the timer and a count for the others, whose unit goes
 * in the column's head. */
struct glh_figure glh_cost(enum glh_source source, double cost);
const char *glh_cost_head(enum glh_source source); /* Time, Cycles, Faults */
