/* A binary's DWARF. A unit is read when something in it is first needed. */
#pragma once
#include "report/symbols/binary/binary.h"
#include "report/symbols/dwarf/dies.h"
#include "report/symbols/dwarf/parts.h"

struct glh_debug {
    struct glh_dwarf_parts parts;
    GArray *code_units;  /* struct glh_code_entry */
    GHashTable *units;   /* those that were read */
    GTree *statics[2];   /* global and thread-local variables of those units, by address */
    GHashTable *records; /* their struct definitions, by bare name */
    GHashTable *commons; /* their COMMON blocks, by symbol */
    GHashTable *splits;  /* the split half of each skeleton unit that was read, or NULL */
    bool is_read_whole;
    bool is_all_c;
    GHashTable *paths, *types; /* caches, by libdw's pointers */
};

struct glh_code_entry {
    struct glh_interval range;
    Dwarf_Die die;
};

/* Opens it on first use. NULL if there is none. */
struct glh_debug *glh_binary_debug(glh_binary *binary);

/* How many of its .dwo and dwz files are missing. Looks for them all. */
size_t glh_debug_count_missing(struct glh_debug *debug);

/* Appends a struct glh_code_entry for each of an entry's address ranges. */
void glh_debug_add_ranges(GArray *entries, Dwarf_Die *die);

/* The unit that has an address in its line table, and the function that contains the address. */
bool glh_debug_unit(struct glh_debug *debug, uint64_t address, Dwarf_Die *unit);
bool glh_debug_function(struct glh_debug *debug, uint64_t address, Dwarf_Die *function);

/* The last global or thread-local variable of a symbol that starts at or before `address`. */
bool glh_debug_static(struct glh_debug *debug, bool per_thread, const struct glh_symbol *symbol,
                      uint64_t address, Dwarf_Die *variable, uint64_t *start);

/* The namespace, class, function, module or COMMON block that declares an entry. */
bool glh_debug_parent(struct glh_debug *debug, Dwarf_Die *die, Dwarf_Die *parent);

/* Of the entry's first declaration. */
const struct glh_language *glh_debug_language(struct glh_debug *debug, Dwarf_Die *die);

/* With its namespaces and classes, and for an OpenMP region its parent's; interned. NULL if it has
 * no name. */
const char *glh_debug_name(struct glh_debug *debug, Dwarf_Die *die);

/* Whether a type or function is a standard library's, by its name or its header. */
bool glh_debug_is_library(struct glh_debug *debug, Dwarf_Die *die);

/* Replaces a struct that is only declared here by its definition in another unit, if any. */
void glh_debug_complete(struct glh_debug *debug, Dwarf_Die *type);

/* Interned and made absolute, or NULL: a name from a unit's file table, and an entry's
 * DW_AT_decl_file or DW_AT_call_file. */
const char *glh_debug_path(struct glh_debug *debug, Dwarf_Die *unit, const char *name);
const char *glh_debug_file(struct glh_debug *debug, Dwarf_Die *die, unsigned attribute);
