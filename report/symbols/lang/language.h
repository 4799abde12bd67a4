/* What differs between source languages. A new language is one file and one row of language.c. */
#pragma once
#include "report/symbols/binary/symbolizer.h"

enum { GLH_MAX_RANK = 15 };

/* What a name can be known to be. Each language lists glob patterns for these. */
enum glh_name_kind {
    GLH_RUNTIME_LIBRARY,  /* a file's name, up to its first "." or "-" */
    GLH_SYSTEM_SOURCE,    /* the path of a system header, or of glheap's own annotations */
    GLH_STANDARD_NAME,    /* a qualified name from the standard library */
    GLH_ALLOCATOR,        /* a function that only allocates, even if the program defines it */
    GLH_NEVER_RETURNS,    /* a function's symbol */
    GLH_HIDDEN_SCOPE,     /* a namespace that programmers leave out */
    GLH_HIDDEN_MEMBER,    /* a library's member that is left out of paths */
    GLH_RAW_STORAGE,      /* a template that holds its first argument as raw bytes */
    GLH_DEFAULT_ARGUMENT, /* of a library's template */
    GLH_OUTLINED,         /* the function that a compiler makes of an OpenMP region */
    /* Programs in other languages may use these as their own, so test them by language only. */
    GLH_LIBRARY_NAME,  /* a qualified name from the standard library, beyond GLH_STANDARD_NAME */
    GLH_TRANSPARENT,   /* a qualified template that is laid out as its first argument */
    GLH_COUNTED_BLOCK, /* a qualified template of a reference count and its first argument */
    GLH_ELEMENT_ALLOCATOR, /* a function that allocates its first template argument */
    GLH_NAME_KINDS
};

struct glh_language {
    const int *dwarf_codes; /* DW_LANG_*, ending in 0 */
    enum glh_language_id language_of_types;

    const char *member, *member_by_pointer; /* "." and "->" */
    const char *any_element;                /* "[]" */
    bool is_column_major;                   /* the first index varies fastest */
    uint64_t first_index;
    bool has_tag_keywords;          /* "struct point" */
    bool has_qualified_names;       /* "geometry::point" */
    bool names_functions_by_symbol; /* which says more than the DWARF's name */
    bool hides_library_paths;       /* in the names of types */
    bool has_let;             /* Rust's syntax: `let x = ...`, whose variable is not yet in scope */
    const char *self;         /* a method's own object */
    bool has_line_statements; /* Fortran's syntax: no semicolons, no case, `allocate(a(n))` */
    const char *prefetch;     /* how to write one, for advice */

    /* Appends a subscript. The indexes count from 0, the slowest first. */
    void (*append_indexes)(GString *path, const uint64_t *indexes, size_t rank);
    /* The name of an array of `element`, which may be an array itself. `extent` may be empty. */
    char *(*array_name)(const struct glh_type *element, const char *extent);
    /* As glh_symbol_name, of a symbol with no version; NULL if it is not of this language. */
    char *(*demangle)(const char *symbol);

    const char *const *names[GLH_NAME_KINDS]; /* each NULL, or ending in NULL */
};

#define GLH_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

extern const struct glh_language glh_c, glh_cxx, glh_fortran, glh_rust;
/* Drops a clone's suffix, such as ".constprop.0". */
char *glh_c_demangle(const char *symbol);
void glh_c_append_indexes(GString *path, const uint64_t *indexes, size_t rank);
char *glh_c_array_name(const struct glh_type *element, const char *extent);

const struct glh_language *glh_language(enum glh_language_id id);
/* C for NULL. */
const struct glh_language *glh_type_language(const struct glh_type *type);
/* From a DW_LANG_*. One that is not known is read as C++. */
enum glh_language_id glh_language_of_dwarf(int code);

/* In any language, since one program can mix them. False for NULL. */
bool glh_name_is(enum glh_name_kind kind, const char *name);

bool glh_name_is_in(const struct glh_language *language, enum glh_name_kind kind, const char *name);
/* Whether a qualified name of this language is from its standard library. */
bool glh_is_library_name(const struct glh_language *language, const char *name);

/* Whether a binary is a language's runtime library. */
bool glh_is_runtime(const glh_binary *binary);

/* As the author wrote it: demangled, with no parameters, version, clone suffix or Fortran module.
 * Interned. */
const char *glh_symbol_name(const char *symbol);

/* The name of an OpenMP region in a function. */
char *glh_region_name(const char *parent);

/* The language that mangled a symbol; C if none did. */
const struct glh_language *glh_symbol_language(const char *symbol);

/* Whether a type is the descriptor of a Fortran array: its address and bounds. */
bool glh_type_is_descriptor(const struct glh_type *type);
