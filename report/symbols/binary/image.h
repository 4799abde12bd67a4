/* What an ELF file holds apart from DWARF: symbols, bytes, functions and frames. */
#pragma once
#include <elfutils/libdw.h>

#include "report/symbols/binary/files.h"
#include "report/symbols/binary/intervals.h"

struct glh_image {
    struct glh_elf_file file, debug_file; /* either may be closed */
    struct glh_elf_file mini_debuginfo;
    GArray *symbols, *thread_symbols; /* struct glh_symbol */
    GArray *segments;
    GHashTable *imports;
    Dwarf_CFI *frames, *debug_frames; /* .eh_frame, and .debug_frame once the DWARF is open */
    uint64_t frame_index;             /* the address of .eh_frame_hdr */
};

struct glh_symbol {
    struct glh_interval range;
    const char *name; /* mangled */
    int rank;         /* among aliases */
};

/* Reads the tables of the files that are open, and takes them over. */
void glh_image_read(struct glh_image *image);
void glh_image_clear(struct glh_image *image);

/* NULL unless the file has that many bytes at the address. */
const uint8_t *glh_image_bytes(const struct glh_image *image, uint64_t address, uint64_t bytes);

bool glh_image_function(const struct glh_image *image, uint64_t address,
                        struct glh_interval *range);

/* The name of the section that contains an address, or NULL. */
const char *glh_image_section(const struct glh_image *image, uint64_t address,
                              struct glh_interval *range);

/* The symbol that the dynamic linker puts in a GOT slot, or NULL. */
const char *glh_image_import(const struct glh_image *image, uint64_t slot);

/* Whether the CFA at `code` is this DWARF register plus some offset. */
bool glh_image_cfa(const struct glh_image *image, uint64_t code, unsigned reg, int64_t *offset);
