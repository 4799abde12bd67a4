/* What differs between source languages. A new language is one file and one row of language.c. */
#pragma once
#include "report/symbols/binary/symbolizer.h"

enum { GLH_MAX_RANK = 15 };

/* What a name can be known to be. Each language lists glob patterns for these. */
enum glh_name_kind {
    GLH_RUNTIME_LIBRARY, /* a file's name, up to its first "." or "-" */
    GLH_SYSTEM_SOURCE,   /* the path of a system header, or of glheap's own annotations */
    GLH_STANDARD_NAME,   /* a qualified name from the standard library */
    GLH_ALLOCATOR,       /* a function that only allocates, even if the program defines it */
    GLH_NEVER_RETURNS,   /* a function's symbol */
    GLH_HIDDEN_SCOPE,    /* a namespace that programmers leave out */
    GLH_HIDDEN_MEMBER,   /* a library's member that is left out of paths */
    GLH_RAW_STORAGE,     /* a template that holds its first argument as raw bytes */
    GLH_NAME_KINDS
};

struct glh_language {
    const int *dwarf_codes; /* DW_LANG_*, ending in 0 */
    enum glh_language_id language_of_types;

    const char *member, *member_by_pointer; /* "." and "->" */
    const char *any_element;                /* "[]" */
    bool is_column_major;                   /* the first index varies fastest */
    uint64_t first_index;
    bool has_tag_keywords;    /* "struct point" */
    bool has_qualified_names; /* "geometry::point" */
    const char *prefetch;     /* how to write one, for advice */

    /* Appends a subscript. The indexes count from 0, the slowest first. */
    void (*append_indexes)(GString *path, const uint64_t *indexes, size_t rank);
    /* The name of an array of `element`, which may be an array itself. `extent` may be empty. */
    char *(*array_name)(const struct glh_type *element, const char *extent);
    /* As glh_symbol_name; NULL if the symbol is not of this language. May itself be NULL. */
    char *(*demangle)(const char *symbol);

    const char *const *names[GLH_NAME_KINDS]; /* each NULL, or ending in NULL */
};

#define GLH_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

extern const struct glh_language glh_c, glh_cxx, glh_fortran;
void glh_c_append_indexes(GString *path, const uint64_t *indexes, size_t rank);
char *glh_c_array_name(const struct glh_type *element, const char *extent);

const struct glh_language *glh_language(enum glh_language_id id);
/* C for NULL. */
const struct glh_language *glh_type_language(const struct glh_type *type);
/* From a DW_LANG_*. One that is not known is read as C++. */
enum glh_language_id glh_language_of_dwarf(int code);

/* In any language, since one program can mix them. False for NULL. */
bool glh_name_is(enum glh_name_kind kind, const char *name);

/* Whether a binary is a language's runtime library. */
bool glh_is_runtime(const glh_binary *binary);

/* As the author wrote it: demangled, with no parameters, version, clone suffix or Fortran module.
 * Interned. */
const char *glh_symbol_name(const char *symbol);

/* Whether a type is the descriptor of a Fortran array: its address and bounds. */
bool glh_type_is_descriptor(const struct glh_type *type);
