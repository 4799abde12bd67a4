/* ELF files: their identity and their sections. */
#pragma once
#include <gelf.h>
#include <stdbool.h>

#include "util/build_id.h"

struct glh_elf_file {
    Elf *elf;         /* NULL if not open. Its data may be changed in memory. */
    const char *path; /* interned */
    int descriptor;
    uint64_t bytes, modified_ns;
};

bool glh_elf_open(struct glh_elf_file *file, const char *path);
/* Takes over a descriptor, which may be -1. */
bool glh_elf_adopt(struct glh_elf_file *file, int descriptor);
void glh_elf_close(struct glh_elf_file *file);

/* Whether this is the very build that was recorded. */
bool glh_elf_matches(const struct glh_elf_file *file, const struct glh_module *recorded);

/* Sets a module's identity from its file. */
void glh_elf_identify(const struct glh_elf_file *file, struct glh_module *module);

/* NULL if there is no such section, or it has no contents. */
Elf_Scn *glh_elf_section(Elf *elf, const char *name);
Elf_Data *glh_elf_data(Elf *elf, const char *name);
/* Never NULL. */
const char *glh_elf_section_name(Elf *elf, const GElf_Shdr *header);

bool glh_elf_has_dwarf(Elf *elf);
/* Whether it is a separate debug file, which has no code. */
bool glh_elf_is_debug_only(Elf *elf);
