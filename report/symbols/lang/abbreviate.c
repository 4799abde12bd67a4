#include "report/symbols/lang/abbreviate.h"

#include <string.h>

struct abbreviation {
    const struct glh_language *language;
    enum glh_brevity brevity;
    GString *text;
    /* The first of the user's names. One with a path is preferred, since Rust's library has none.
     */
    const char *users_part;
    size_t users_length;
    bool has_path;
};

static bool is_in_name(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_' || letter & 0x80;
}

static bool is_built_in(const char *word)
{
    static const char *const words[] = {"const", "volatile", "unsigned", "signed", "char",
                                        "short", "int",      "long",     "float",  "double",
                                        "void",  "bool",     "true",     "false",  NULL};
    return g_ascii_isdigit(*word) || g_strv_contains(words, word);
}

static const char *append_name(struct abbreviation *state, const char *start)
{
    const char *end = start, *last_part = start;
    while (is_in_name(*end) ||
           (end[0] == ':' && end[1] == ':' && is_in_name(end[2]) && (last_part = ++end + 1)))
        end++;
    g_autofree char *name = g_strndup(start, end - start);
    bool is_library = glh_is_library_name(state->language, name), has_path = last_part > start;
    if (!is_library && !is_built_in(name) && (!state->users_part || has_path > state->has_path)) {
        state->users_part = last_part;
        state->users_length = end - last_part;
        state->has_path = has_path;
    }
    if (state->brevity >= (is_library ? GLH_NO_LIBRARY_PATHS : GLH_NO_PATHS))
        start = last_part;
    g_string_append_len(state->text, start, end - start);
    return end;
}

/* The comma or bracket that ends a template's argument. */
static const char *end_of_argument(const char *at)
{
    for (int depth = 0; *at && (depth || !strchr(",>)", *at)); at++)
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
    return at;
}

/* Returns what follows the argument after a comma if that is a default one, and else the comma. */
static const char *skip_default(const struct abbreviation *state, const char *comma)
{
    const char *end = end_of_argument(comma + 1);
    g_autofree char *argument = g_strstrip(g_strndup(comma + 1, end - comma - 1));
    return glh_name_is_in(state->language, GLH_DEFAULT_ARGUMENT, argument) ? end : comma;
}

char *glh_abbreviate(const char *name, const struct glh_language *language,
                     enum glh_brevity brevity, const char *dots)
{
    struct abbreviation state = {language, brevity, g_string_new("")};
    const char *open = strchr(name, '<'), *close = strrchr(name, '>');
    for (const char *at = name; *at;) {
        const char *next = is_in_name(*at) ? append_name(&state, at)
                           : *at == ','    ? skip_default(&state, at)
                                           : at;
        if (next == at && !g_str_has_prefix(at, " >"))
            g_string_append_c(state.text, *at);
        at = MAX(next, at + 1);
    }
    if (brevity < GLH_ONLY_USERS_PART || !open || close < open || !state.users_part ||
        state.users_part > close)
        return g_string_free(state.text, FALSE);
    int length = (int)state.users_length;
    if (state.users_part < open)
        g_string_printf(state.text, "%.*s<%s%s", length, state.users_part, dots, close);
    else
        g_string_printf(state.text, "%s<%.*s%s", dots, length, state.users_part, close);
    return g_string_free(state.text, FALSE);
}

char *glh_abbreviate_to(const char *name, long characters, const char *dots)
{
    char *brief = NULL;
    if (!strstr(name, "::") || !g_utf8_validate(name, -1, NULL))
        return NULL;
    for (int brevity = 0;
         brevity < GLH_BREVITY_COUNT && g_utf8_strlen(brief ?: name, -1) > characters; brevity++) {
        g_free(brief);
        brief = glh_abbreviate(name, &glh_cxx, brevity, dots);
    }
    return brief;
}
