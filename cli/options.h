/* What the commands share in reading their options. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* g_option_context_parse, with a remedy in the error. Returns the words that remain, less the
 * command's name and any "--", borrowed from argv and ending with NULL; or NULL. */
char **glh_parse_options(GOptionContext *context, int argc, char **argv, GError **error);

#define GLH_TOP_OPTION(text)                                                                       \
    {                                                                                              \
        "top", 0, 0, G_OPTION_ARG_FILENAME, text, "How many rows to show, or all", "N"             \
    }

/* The value of --top: a count, or "all" for G_MAXUINT. Leaves `top` as it is if `text` is NULL. */
bool glh_parse_top(const char *text, guint *top, GError **error);
