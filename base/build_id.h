/* Finds an ELF file's build ID where libdw may not be called. */
#pragma once
#include <elf.h>
#include <stddef.h>

/* Copies at most `most` bytes of the ID from the contents of a PT_NOTE segment, and returns how
 * many; 0 if there is none. `alignment` is the segment's. */
static inline size_t glh_copy_build_id(const void *notes, size_t bytes, size_t alignment,
                                       uint8_t *id, size_t most)
{
    size_t padding = alignment == 8 ? 7 : 3;
    for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= bytes;) {
        const Elf64_Nhdr *note = (const Elf64_Nhdr *)((const char *)notes + at);
        size_t data = (at + sizeof *note + note->n_namesz + padding) & ~padding;
        const char *name = (const char *)(note + 1); /* the simulator has no memcmp */
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
            data + note->n_descsz <= bytes && name[0] == 'G' && name[1] == 'N' && name[2] == 'U') {
            size_t copied = 0;
            for (; copied < note->n_descsz && copied < most; copied++)
                id[copied] = ((const uint8_t *)notes)[data + copied];
            return copied;
        }
        at = (data + note->n_descsz + padding) & ~padding;
    }
    return 0;
}
