#include "report/symbols/lang/language.h"

#include <string.h>

#include "report/symbols/binary/binary.h"

static const struct glh_language *const languages[GLH_LANGUAGE_COUNT] = {
    [GLH_C] = &glh_c,
    [GLH_CXX] = &glh_cxx,
    [GLH_FORTRAN] = &glh_fortran,
    [GLH_RUST] = &glh_rust,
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

static GPtrArray *patterns_of(enum glh_language_id id, enum glh_name_kind kind)
{
    static GPtrArray *compiled[GLH_LANGUAGE_COUNT][GLH_NAME_KINDS];
    if (!compiled[id][kind]) {
        compiled[id][kind] = g_ptr_array_new();
        for (const char *const *text = languages[id]->names[kind]; text && *text; text++)
            g_ptr_array_add(compiled[id][kind], g_pattern_spec_new(*text));
    }
    return compiled[id][kind];
}

bool glh_name_is_in(const struct glh_language *language, enum glh_name_kind kind, const char *name)
{
    if (!name)
        return false;
    /* GLib steps through a name as UTF-8, and could step past the end of one that is not. */
    g_autofree char *repaired = g_str_is_ascii(name) ? NULL : g_utf8_make_valid(name, -1);
    const char *text = repaired ?: name;
    size_t length = strlen(text);
    for (enum glh_language_id id = 0; id < GLH_LANGUAGE_COUNT; id++) {
        if (language && language != languages[id])
            continue;
        GLH_EACH_POINTER (GPatternSpec, pattern, patterns_of(id, kind))
            if (g_pattern_match(pattern, length, text, NULL))
                return true;
    }
    return false;
}

bool glh_name_is(enum glh_name_kind kind, const char *name)
{
    return glh_name_is_in(NULL, kind, name);
}

bool glh_is_library_name(const struct glh_language *language, const char *name)
{
    return glh_name_is(GLH_STANDARD_NAME, name) || glh_name_is_in(language, GLH_LIBRARY_NAME, name);
}

bool glh_is_runtime(const glh_binary *binary)
{
    if (!strstr(binary->name, ".so") && *binary->name != '[')
        return false;
    g_autofree char *stem = g_strndup(binary->name, strcspn(binary->name, ".-"));
    return glh_name_is(GLH_RUNTIME_LIBRARY, stem);
}

/* Later languages go first, since Rust's older symbols are valid C++ too. */
static char *demangle(const char *symbol, enum glh_language_id *id)
{
    g_autofree char *bare = g_strndup(symbol, *symbol ? 1 + strcspn(symbol + 1, "@") : 0);
    char *name = NULL;
    for (*id = GLH_LANGUAGE_COUNT; !name;)
        name = languages[--*id]->demangle(bare);
    return name;
}

const char *glh_symbol_name(const char *symbol)
{
    enum glh_language_id id;
    g_autofree char *name = demangle(symbol, &id);
    g_autofree char *region =
        glh_name_is(GLH_OUTLINED, symbol) && *symbol != '.' ? glh_region_name(name) : NULL;
    return g_intern_string(region ?: name);
}

const struct glh_language *glh_symbol_language(const char *symbol)
{
    enum glh_language_id id;
    g_free(demangle(symbol, &id));
    return languages[id];
}

char *glh_region_name(const char *parent)
{
    static const char suffix[] = " (parallel region)";
    return g_strconcat(parent, g_str_has_suffix(parent, suffix) ? "" : suffix, NULL);
}

bool glh_type_is_descriptor(const struct glh_type *type)
{
    return type && type->language == GLH_FORTRAN && type->kind == GLH_TYPE_POINTER &&
           type->bytes > sizeof(void *);
}
