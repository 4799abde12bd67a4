/* The layout of packed names: a GVariant of type (uaya{s(uat)}), compressed with zstd.
 *
 * It holds a version, texts that each end in 0, and tables by name: the cells in a row, then all
 * the cells. A cell refers to a row of another table by its place from 1, with 0 for none. Released
 * layouts only grow, by trailing cells and new tables; a cell that is missing is 0. */
#pragma once
#include "report/symbols/binary/modules.h"

#define GLH_NAMES_VARIANT "(uaya{s(uat)})"

enum { GLH_NAMES_VERSION = 1 };

enum glh_names_table {
    GLH_NAMED_STRINGS,     /* offset in the texts */
    GLH_NAMED_TYPES,       /* kind name bytes element is_fortran is_open_ended members count
                            * language */
    GLH_NAMED_LOCATIONS,   /* function file line column module address is_system caller symbols */
    GLH_NAMED_VARIABLES,   /* key name is_named start bytes type declared */
    GLH_NAMED_ALLOCATIONS, /* key name is_named site type first_element is_header is_pool
                            * confidence reason aliases */
    GLH_NAMED_MEMBERS,     /* name type offset bytes bit_offset bits is_base */
    GLH_NAMED_OWNERS,      /* id allocation */
    GLH_NAMED_MODULES,     /* id built_ns detail */
    GLH_NAMED_CODE,        /* module location */
    GLH_NAMED_SPANS,       /* module space start end variable */
    GLH_NAMED_NOTES,       /* module address json */
    GLH_NAMED_WARNINGS,    /* string */
    GLH_NAMED_ACCESSES,    /* module address type offset is_indexed through argument function
                            * callee */
    GLH_NAMES_TABLES
};

static inline const char *glh_names_key(enum glh_names_table table)
{
    static const char *const keys[GLH_NAMES_TABLES] = {
        "strings", "types", "locations", "variables", "allocations", "members", "owners",
        "modules", "code",  "spans",     "notes",     "warnings",    "accesses"};
    return keys[table];
}

/* The struct glh_typed_access that are packed with a binary's names, by address. */
static inline GHashTable *glh_packed_accesses(glh_binary *binary)
{
    return glh_binary_cache(binary, "packed accesses", NULL);
}

/* The results so far as bytes, and back. Reading fails if the bytes are damaged or newer. */
GBytes *glh_names_write(glh_symbols *symbols);
bool glh_names_read(glh_symbols *symbols, GBytes *bytes);
