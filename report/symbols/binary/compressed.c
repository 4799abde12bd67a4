#include "report/symbols/binary/compressed.h"

#include <glib.h>
#include <lzma.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

enum { COMPRESSED_WITH_ZSTD = 2, ALIGNMENT = 16 };

/* Returns the offset at which the bytes were written, or -1. */
static off_t append(int descriptor, const char *data, size_t bytes)
{
    off_t start = (lseek(descriptor, 0, SEEK_END) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    for (size_t done = 0; done < bytes;) {
        ssize_t written = pwrite(descriptor, data + done, bytes - done, start + (off_t)done);
        if (written <= 0)
            return -1;
        done += written;
    }
    return start;
}

static bool is_zstd(Elf_Scn *section, GElf_Chdr *compression)
{
    return gelf_getchdr(section, compression) && compression->ch_type == COMPRESSED_WITH_ZSTD;
}

/* Sets `header` to the section's in the copy. One that is damaged has no contents there. */
static void copy_section(int descriptor, Elf_Scn *section, Elf64_Shdr *header)
{
    GElf_Chdr compression;
    bool has_zstd = is_zstd(section, &compression);
    if (!has_zstd)
        elf_compress(section, 0, 0);
    if (!gelf_getshdr(section, header))
        return;
    Elf_Data *data = header->sh_flags & SHF_ALLOC ? NULL : elf_getdata(section, NULL);
    const char *contents = data ? data->d_buf : NULL;
    g_autofree char *plain = contents && has_zstd ? g_try_malloc(compression.ch_size) : NULL;
    if (plain) {
        header->sh_flags &= ~(Elf64_Xword)SHF_COMPRESSED;
        header->sh_size = ZSTD_decompress(plain, compression.ch_size, contents + sizeof compression,
                                          data->d_size - sizeof compression);
        contents = header->sh_size == compression.ch_size ? plain : NULL;
    }
    off_t offset =
        contents ? append(descriptor, contents, plain ? header->sh_size : data->d_size) : -1;
    header->sh_offset = MAX(offset, 0);
    if (offset < 0)
        header->sh_type = SHT_NOBITS;
}

bool glh_elf_expand(const struct glh_elf_file *file, struct glh_elf_file *copy)
{
    GElf_Ehdr start;
    if (gelf_getclass(file->elf) != ELFCLASS64 || !gelf_getehdr(file->elf, &start) ||
        !start.e_shnum)
        return false;
    int descriptor = memfd_create("sections", MFD_CLOEXEC);
    g_autofree Elf64_Shdr *headers = g_new0(Elf64_Shdr, start.e_shnum);
    append(descriptor, (char *)&start, sizeof start);
    for (size_t i = 1; i < start.e_shnum; i++)
        copy_section(descriptor, elf_getscn(file->elf, i), &headers[i]);
    start.e_shoff = append(descriptor, (char *)headers, start.e_shnum * sizeof *headers);
    start.e_phoff = start.e_phnum = 0;
    if (pwrite(descriptor, &start, sizeof start, 0) < 0) {
        close(descriptor);
        return false;
    }
    bool is_open = glh_elf_adopt(copy, descriptor);
    copy->path = file->path;
    return is_open;
}

void glh_elf_expand_zstd(struct glh_elf_file *file)
{
    GElf_Chdr compression;
    struct glh_elf_file copy;
    Elf_Scn *section = elf_nextscn(file->elf, NULL);
    while (section && !is_zstd(section, &compression))
        section = elf_nextscn(file->elf, section);
    if (section && glh_elf_expand(file, &copy)) {
        glh_elf_close(file);
        *file = copy;
    }
}

bool glh_elf_open_mini_debuginfo(const struct glh_elf_file *file, struct glh_elf_file *symbols)
{
    enum { MAX_BYTES = 256 << 20 };
    Elf_Data *data = glh_elf_data(file->elf, ".gnu_debugdata");
    g_autofree uint8_t *plain = data ? g_try_malloc(MAX_BYTES) : NULL;
    uint64_t memory_limit = MAX_BYTES;
    size_t taken = 0, bytes = 0;
    if (!plain || lzma_stream_buffer_decode(&memory_limit, 0, NULL, data->d_buf, &taken,
                                            data->d_size, plain, &bytes, MAX_BYTES) != LZMA_OK)
        return false;
    int descriptor = memfd_create("symbols", MFD_CLOEXEC);
    append(descriptor, (char *)plain, bytes);
    return glh_elf_adopt(symbols, descriptor);
}
