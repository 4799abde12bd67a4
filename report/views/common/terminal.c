#include "report/views/common/terminal.h"

#include <langinfo.h>
#include <stdlib.h>
#include <string.h>

#include "report/views/common/terminal_private.h"
#include "util/error.h"
#include "util/progress.h"

enum { LEAST_WIDTH = 40, DEFAULT_WIDTH = 100, MOST_WIDTH = 10000, WIDEST_PROSE = 120 };

static int width_of(FILE *stream)
{
    guint64 columns;
    const char *wanted = getenv("COLUMNS");
    if (wanted && g_ascii_string_to_unsigned(wanted, 10, 1, MOST_WIDTH, &columns, NULL))
        return (int)columns;
    /* Output that is piped to a pager still ends up on stderr's terminal. */
    return glh_columns_of(stream) ?: glh_columns_of(stderr) ?: DEFAULT_WIDTH;
}

struct glh_terminal glh_terminal_on(FILE *stream)
{
    const char *no_colour = getenv("NO_COLOR");
    int width = width_of(stream);
    return (struct glh_terminal){
        .stream = stream,
        .width = MAX(width, LEAST_WIDTH),
        .colour = glh_takes_escapes(stream) && !(no_colour && *no_colour),
        .unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0,
    };
}

char *glh_printable_format(const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return glh_printable(text);
}

static int character_width(const char *at)
{
    gunichar character = g_utf8_get_char(at);
    return character < 0x80                   ? 1
           : g_unichar_iszerowidth(character) ? 0
                                              : 1 + g_unichar_iswide(character);
}

int glh_text_width(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += character_width(text);
    return width;
}

const char *glh_text_advance(const char *text, int width)
{
    while (*text && (width -= character_width(text)) >= 0)
        text = g_utf8_next_char(text);
    return text;
}

char *glh_take_line(const char **text, int width)
{
    const char *start = *text, *end = glh_text_advance(start, MAX(width, 2));
    const char *space = *end ? memrchr(start, ' ', end - start + 1) : NULL;
    if (space && space > start + strspn(start, " "))
        end = space;
    *text = end + strspn(end, " ");
    return g_strchomp(g_strndup(start, end - start));
}

void glh_put(const struct glh_terminal *terminal, enum glh_style style, const char *printable)
{
    static const char *const codes[] = {
        [GLH_BOLD] = "1",     [GLH_DIM] = "2",   [GLH_BAD] = "31",
        [GLH_WARNING] = "33", [GLH_GOOD] = "32", [GLH_ACCENT] = "36",
    };
    if (terminal->colour && style != GLH_PLAIN && *printable)
        fprintf(terminal->stream, "\033[%sm%s\033[0m", codes[style], printable);
    else
        fputs(printable, terminal->stream);
}

void glh_put_wrapped(const struct glh_terminal *terminal, enum glh_style style, const char *lead,
                     const char *printable)
{
    int indent = glh_text_width(lead), room = MIN(terminal->width, indent + WIDEST_PROSE) - indent;
    glh_put(terminal, style, lead);
    do {
        g_autofree char *line = glh_take_line(&printable, room);
        glh_put(terminal, style, line);
        fprintf(terminal->stream, "\n%*s", *printable ? indent : 0, "");
    } while (*printable);
}

void glh_heading(const struct glh_terminal *terminal, const char *format, ...)
{
    g_autofree char *text = NULL;
    GLH_FORMAT_INTO(text, format);
    glh_newline(terminal);
    glh_put_wrapped(terminal, GLH_BOLD, "", text);
}

void glh_paragraph(const struct glh_terminal *terminal, enum glh_style style, const char *lead,
                   const char *format, ...)
{
    g_autofree char *text = NULL, *printable_lead = glh_printable(lead);
    GLH_FORMAT_INTO(text, format);
    glh_put_wrapped(terminal, style, printable_lead, text);
}

void glh_print(const struct glh_terminal *terminal, enum glh_style style, const char *format, ...)
{
    g_autofree char *text = NULL;
    GLH_FORMAT_INTO(text, format);
    glh_put(terminal, style, text);
}

void glh_newline(const struct glh_terminal *terminal)
{
    fputc('\n', terminal->stream);
}

char *glh_shell_word(const char *word)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=.,:/@%";
    return *word && !word[strspn(word, plain)] ? g_strdup(word) : g_shell_quote(word);
}
