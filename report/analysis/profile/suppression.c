#include "report/analysis/profile/suppression.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "util/error.h"

enum { MOST_BYTES = 1 << 20, MOST_PATTERN_BYTES = 4000 };

static const char byte_order_mark[] = "\xef\xbb\xbf";

static char *read_text(const char *path, GError **error)
{
    g_autofree char *text = g_malloc0(MOST_BYTES + 2);
    FILE *file = fopen(path, "re");
    size_t bytes = file ? fread(text, 1, MOST_BYTES + 1, file) : 0;
    int cause = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (cause)
        glh_fail(error, "cannot read the suppressions in %s: %s", path, g_strerror(cause));
    else if (bytes > MOST_BYTES)
        glh_fail(error, "%s is over 1 MiB, which is the most that suppressions may take", path);
    else if (strlen(text) < bytes)
        glh_fail(error, "%s is binary or UTF-16; save the suppressions as UTF-8 text", path);
    else
        return g_steal_pointer(&text);
    return NULL;
}

/* Returns what is wrong with the line, or NULL. */
static const char *add_line(char *line, GPtrArray *patterns)
{
    if (!*line || *line == '#')
        return NULL;
    if (*line == '{')
        return "this is Valgrind's format; write leak:FUNCTION for each of its entries";
    g_auto(GStrv) parts = g_strsplit(line, ":", 2);
    if (!parts[1] || g_ascii_strcasecmp(g_strstrip(parts[0]), "leak") != 0)
        return "expected leak:PATTERN, or # and a comment";
    char *pattern = g_strstrip(parts[1]);
    if (!*pattern)
        return "the pattern is missing; write leak:* to suppress every leak";
    if (strstr(pattern, " #") || strstr(pattern, "\t#"))
        return "the comment would be part of the pattern; put it on a line of its own";
    if (strlen(pattern) > MOST_PATTERN_BYTES)
        return "the pattern is over 4000 bytes; shorten it with *";
    g_ptr_array_add(patterns, g_strdup(pattern));
    return NULL;
}

bool glh_suppressions_read(const char *path, GPtrArray *patterns, GError **error)
{
    g_autofree char *text = read_text(path, error);
    if (!text)
        return false;
    char *line = text + (g_str_has_prefix(text, byte_order_mark) ? strlen(byte_order_mark) : 0);
    for (size_t number = 1; *line; number++) {
        size_t length = strcspn(line, "\r\n");
        g_autofree char *words = g_strstrip(g_strndup(line, length));
        const char *fault = add_line(words, patterns);
        if (fault)
            return glh_fail(error, "%s:%zu: cannot use '%.60s': %s", path, number, words, fault);
        line += length;
        line += g_str_has_prefix(line, "\r\n") ? 2 : *line != '\0';
    }
    return true;
}

glh_suppression *glh_suppression_new(const char *pattern)
{
    return g_memdup2(&(glh_suppression){g_strdup(pattern)}, sizeof(glh_suppression));
}

void glh_suppression_free(glh_suppression *suppression)
{
    g_free(suppression->pattern);
    g_free(suppression);
}
