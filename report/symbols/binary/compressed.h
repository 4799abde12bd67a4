/* Compressed parts of an ELF file that libelf does not read itself. */
#pragma once
#include "report/symbols/binary/files.h"

/* Makes a file in memory of the sections that are not loaded, decompressed. */
bool glh_elf_expand(const struct glh_elf_file *file, struct glh_elf_file *copy);

/* Replaces a file by that copy if it has sections compressed with zstd. */
void glh_elf_expand_zstd(struct glh_elf_file *file);

/* Opens the symbols that Fedora and RHEL leave in a stripped binary's .gnu_debugdata. */
bool glh_elf_open_mini_debuginfo(const struct glh_elf_file *file, struct glh_elf_file *symbols);
