/* A binary's DWARF, with the parts of it that are in other files: those of dwz and of
 * -gsplit-dwarf. */
#pragma once
#include "report/symbols/binary/binary.h"

struct glh_dwarf_parts {
    glh_binary *binary;
    struct glh_elf_file file, supplement_file;
    Dwarf *dwarf, *supplement;
    bool has_only_lines;
    GHashTable *packages; /* the .dwp files that were tried, by interned path */
    GHashTable *missing;  /* the lasting names of parts that were not found */
};

/* `dwarf` is NULL if the binary has none. */
void glh_dwarf_open(struct glh_dwarf_parts *parts, glh_binary *binary);
void glh_dwarf_close(struct glh_dwarf_parts *parts);
