/* What terminal.c shares with grid.c. Text here is already printable. */
#pragma once
#include "report/views/common/terminal.h"

char *glh_printable_format(const char *format, va_list arguments) G_GNUC_PRINTF(1, 0);

/* In a variadic function: sets `text` to its arguments, formatted and printable. */
#define GLH_FORMAT_INTO(text, format)                                                              \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        (text) = glh_printable_format(format, arguments);                                          \
        va_end(arguments);                                                                         \
    } while (0)

/* Where the part that fits in `width` ends. */
const char *glh_text_advance(const char *text, int width);

/* Returns the words that fit in `width`, and moves `text` past them. */
char *glh_take_line(const char **text, int width);

void glh_put(const struct glh_terminal *terminal, enum glh_style style, const char *printable);
void glh_put_wrapped(const struct glh_terminal *terminal, enum glh_style style, const char *lead,
                     const char *printable);
