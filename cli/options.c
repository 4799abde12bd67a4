#include "cli/options.h"

#include <string.h>

#include "format/settings.h"
#include "report/error.h"

char **glh_parse_options(GOptionContext *context, int argc, char **argv, GError **error)
{
    g_autoptr(GError) misuse = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &misuse)) {
        glh_fail(error, "%s; `%s --help` lists the options", misuse->message, g_get_prgname());
        return NULL;
    }
    argv[argc] = NULL;
    return argv + (argc > 1 && strcmp(argv[1], "--") == 0 ? 2 : 1);
}

bool glh_parse_top(const char *text, guint *top, GError **error)
{
    if (!text)
        return true;
    uint64_t count = G_MAXUINT;
    if (g_ascii_strcasecmp(text, "all") != 0 &&
        !(glh_value_parse(GLH_VALUE_COUNT, text, &count) && count))
        return glh_fail(error, "bad value '%s' for --top: expected a count above 0, or all", text);
    *top = MIN(count, G_MAXUINT);
    return true;
}
