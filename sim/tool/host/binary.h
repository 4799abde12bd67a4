/* What the tool needs of an ELF file: where it lies, what identifies it, and where its variables
 * start and end. The file is foreign, so anything may be missing. */
#pragma once
#include "format/recording.h"
#include "sim/tool/host/core.h"

/* Fills in the addresses, build ID, size and time of a file whose code at `file_offset` has been
 * mapped at `address`. False if it is no ELF file that was loaded so. */
bool glh_elf_describe(const char *path, uint64_t address, uint64_t file_offset,
                      struct glh_module *module);

/* Rising offsets, from 0. What lies between two is a variable or a section's gap between them.
 */
struct glh_boundaries {
    uint64_t *offsets;
    uint32_t count, capacity;
};

/* Uses the separate debug file of a stripped binary, if there is one. */
void glh_elf_read_boundaries(const char *path, const struct glh_module *module,
                             struct glh_boundaries *globals, struct glh_boundaries *thread_locals);
