#include "report/symbols/lang/language.h"

#include <string.h>

#include "report/symbols/binary/binary.h"

static const struct glh_language *const languages[GLH_LANGUAGE_COUNT] = {
    [GLH_C] = &glh_c,
    [GLH_CXX] = &glh_cxx,
    [GLH_FORTRAN] = &glh_fortran,
};

const struct glh_language *glh_language(enum glh_language_id id)
{
    return languages[id];
}

const struct glh_language *glh_type_language(const struct glh_type *type)
{
    return languages[type ? type->language : GLH_C];
}

enum glh_language_id glh_language_of_dwarf(int code)
{
    for (enum glh_language_id id = 0; id < GLH_LANGUAGE_COUNT; id++)
        for (const int *known = languages[id]->dwarf_codes; *known; known++)
            if (*known == code)
                return id;
    return GLH_CXX;
}

static GPtrArray *compile_patterns(enum glh_name_kind kind)
{
    GPtrArray *patterns = g_ptr_array_new();
    for (enum glh_language_id id = 0; id < GLH_LANGUAGE_COUNT; id++)
        for (const char *const *text = languages[id]->names[kind]; text && *text; text++)
            g_ptr_array_add(patterns, g_pattern_spec_new(*text));
    return patterns;
}

bool glh_name_is(enum glh_name_kind kind, const char *name)
{
    static GPtrArray *patterns[GLH_NAME_KINDS];
    if (!name)
        return false;
    if (!patterns[kind])
        patterns[kind] = compile_patterns(kind);
    /* GLib steps through a name as UTF-8, and could step past the end of one that is not. */
    g_autofree char *repaired = g_str_is_ascii(name) ? NULL : g_utf8_make_valid(name, -1);
    const char *text = repaired ?: name;
    size_t length = strlen(text);
    GLH_EACH_POINTER (GPatternSpec, pattern, patterns[kind])
        if (g_pattern_match(pattern, length, text, NULL))
            return true;
    return false;
}

bool glh_is_runtime(const glh_binary *binary)
{
    if (!strstr(binary->name, ".so") && *binary->name != '[')
        return false;
    g_autofree char *stem = g_strndup(binary->name, strcspn(binary->name, ".-"));
    return glh_name_is(GLH_RUNTIME_LIBRARY, stem);
}

const char *glh_symbol_name(const char *symbol)
{
    g_autofree char *bare = g_strndup(symbol, *symbol ? 1 + strcspn(symbol + 1, "@.") : 0);
    g_autofree char *name = NULL;
    for (enum glh_language_id id = 0; !name && id < GLH_LANGUAGE_COUNT; id++)
        name = languages[id]->demangle ? languages[id]->demangle(bare) : NULL;
    return g_intern_string(name ?: bare);
}

bool glh_type_is_descriptor(const struct glh_type *type)
{
    return type && type->kind == GLH_TYPE_POINTER && type->bytes > sizeof(void *);
}
