/* Finds a module's ELF file and its separate debug file on this machine. */
#pragma once
#include <gelf.h>
#include <stdbool.h>

#include "format/recording.h"

struct glh_elf_file {
    Elf *elf; /* NULL if not open */
    int descriptor;
    uint64_t bytes, modified_ns;
};

bool glh_elf_open(struct glh_elf_file *file, const char *path);
void glh_elf_close(struct glh_elf_file *file);

/* Whether this is the very build that was recorded. */
bool glh_elf_matches(const struct glh_elf_file *file, const struct glh_module *recorded);

/* Sets a module's identity from its file. */
void glh_elf_identify(const struct glh_elf_file *file, struct glh_module *module);

/* Looks by build ID, then by the debug link of `program`, which need not be open. */
bool glh_elf_open_debug(struct glh_elf_file *debug, const struct glh_elf_file *program,
                        const char *path, const struct glh_module *recorded);

/* NULL if there is no such section, or it has no contents. */
Elf_Scn *glh_elf_section(Elf *elf, const char *name);
/* Never NULL. */
const char *glh_elf_section_name(Elf *elf, const GElf_Shdr *header);

/* In hex. */
char *glh_build_id_text(const struct glh_module *module);
