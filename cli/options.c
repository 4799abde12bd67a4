#include "cli/options.h"

#include <string.h>

#include "format/settings.h"
#include "util/error.h"

/* GLib takes "-Isrc" for four options, but a compiler's users write it so. */
static void spell_out_joined_values(char **argv, bool before_a_program)
{
    for (char **word = argv + 1; *word && strcmp(*word, "--") != 0; word++) {
        if (**word != '-' && before_a_program)
            return;
        int letter = **word == '-' ? (*word)[1] : 0;
        const char *name = letter == 'I'   ? "source-dir"
                           : letter == 'C' ? "context"
                           : letter == 'o' ? "output"
                                           : NULL;
        if (name && (*word)[2]) {
            g_autofree char *whole = g_strdup_printf("--%s=%s", name, *word + 2);
            *word = (char *)g_intern_string(whole);
        }
    }
}

char **glh_parse_options(GOptionContext *context, int argc, char **argv, GError **error)
{
    spell_out_joined_values(argv, g_option_context_get_strict_posix(context));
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
