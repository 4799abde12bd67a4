#include "util/error.h"

#include <stdio.h>

#include "util/progress.h"

bool glh_fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(
        error, g_error_new_valist(g_quark_from_static_string("glheap"), 0, format, arguments));
    va_end(arguments);
    return false;
}

void glh_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = glh_printable(message);
    glh_progress_end();
    fprintf(stderr, "glheap: %s\n", line);
}

/* Besides the controls: what ends a line elsewhere, and what reorders the text around it. */
static bool is_command(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_LINE_SEPARATOR ||
           type == G_UNICODE_PARAGRAPH_SEPARATOR || character == 0x061c || character == 0x200e ||
           character == 0x200f || (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

char *glh_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *printable = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(printable, is_command(character) ? '?' : character);
    }
    return g_string_free(printable, false);
}
