#include "report/symbols/dwarf/parts.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <string.h>

#include "report/symbols/binary/compressed.h"
#include "report/symbols/binary/debuginfod.h"

static bool try_supplement(struct glh_dwarf_parts *parts, const char *path,
                           const struct glh_module *build)
{
    struct glh_elf_file *file = &parts->supplement_file;
    if (!path || !glh_elf_open(file, path))
        return false;
    if (glh_elf_matches(file, build)) {
        glh_elf_expand_zstd(file);
        parts->supplement = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    }
    if (!parts->supplement)
        glh_elf_close(file);
    return parts->supplement;
}

/* libdw would take whatever file has the name, and a stale one gives wrong names. */
static void link_supplement(struct glh_dwarf_parts *parts)
{
    const char *name = NULL;
    const void *id = NULL;
    ssize_t id_bytes = dwelf_dwarf_gnu_debugaltlink(parts->dwarf, &name, &id);
    if (id_bytes <= 0)
        return;
    struct glh_module build = {.build_id_bytes = MIN(id_bytes, GLH_MAX_BUILD_ID_BYTES)};
    memcpy(build.build_id, id, build.build_id_bytes);
    /* A relative name starts from the real file, and not from a link in .build-id/. */
    g_autofree char *real = realpath(parts->file.path, NULL);
    g_autoptr(GPtrArray) paths = glh_linked_paths(real ?: parts->file.path, name, &build);
    g_ptr_array_extend_and_steal(paths,
                                 glh_linked_paths(parts->binary->path_by_recording, name, NULL));
    for (size_t i = 0; i < paths->len && !parts->supplement; i++)
        try_supplement(parts, paths->pdata[i], &build);
    g_autofree char *cached = parts->supplement ? NULL
                                                : glh_debuginfod_fetch(GLH_DOWNLOAD_DEBUG_FILE,
                                                                       &build, parts->binary->name);
    if (parts->supplement || try_supplement(parts, cached, &build)) {
        dwarf_setalt(parts->dwarf, parts->supplement);
        return;
    }
    g_hash_table_add(parts->missing, (char *)g_intern_string(name));
    memset((char *)name, '/', strlen(name)); /* so that libdw finds no file either */
}

static uint64_t first_code_address(Elf *elf)
{
    uint64_t first = UINT64_MAX;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
            first = MIN(first, header.sh_addr);
    return first == UINT64_MAX ? 0 : first;
}

/* The line rows of code that the linker discarded start at or near address 0, and libdw sorts them
 * in among those of live code. Moves them to where no code is. */
static void move_discarded_lines(Elf *elf)
{
    static const uint8_t set_address[] = {0, 1 + sizeof(uint64_t), DW_LNE_set_address};
    Elf_Data *data = glh_elf_data(elf, ".debug_line") ?: glh_elf_data(elf, ".zdebug_line");
    uint64_t first = first_code_address(elf), address = 0;
    if (!data || data->d_size < sizeof address)
        return;
    uint8_t *at = data->d_buf, *end = at + data->d_size - sizeof address;
    while ((at = memmem(at, end - at, set_address, sizeof set_address))) {
        at += sizeof set_address;
        memcpy(&address, at, sizeof address);
        if (address < first || address >= UINT64_MAX - 1) /* lld can be told to write -1 */
            memcpy(at, &(uint64_t){UINT64_C(1) << 62}, sizeof address);
    }
}

void glh_dwarf_open(struct glh_dwarf_parts *parts, glh_binary *binary)
{
    const struct glh_image *image = glh_binary_image(binary);
    const struct glh_elf_file *file = image->debug_file.elf ? &image->debug_file : &image->file;
    *parts = (struct glh_dwarf_parts){.binary = binary, .missing = g_hash_table_new(NULL, NULL)};
    if (!glh_elf_has_dwarf(file->elf) ||
        !glh_elf_adopt(&parts->file, fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0)))
        return;
    parts->file.path = file->path;
    glh_elf_expand_zstd(&parts->file);
    parts->dwarf = dwarf_begin_elf(parts->file.elf, DWARF_C_READ, NULL);
    if (!parts->dwarf)
        return;
    /* libdw follows references to a DWARF 5 supplement into the wrong file. */
    parts->has_only_lines = glh_elf_section(parts->file.elf, ".debug_sup");
    if (parts->has_only_lines)
        g_hash_table_add(parts->missing, "a dwz file made without --dwarf-5");
    link_supplement(parts);
    move_discarded_lines(parts->file.elf);
    binary->image.debug_frames = dwarf_getcfi(parts->dwarf);
}

void glh_dwarf_close(struct glh_dwarf_parts *parts)
{
    parts->binary->image.debug_frames = NULL;
    dwarf_end(parts->dwarf);
    dwarf_end(parts->supplement);
    glh_elf_close(&parts->file);
    glh_elf_close(&parts->supplement_file);
    g_clear_pointer(&parts->packages, g_hash_table_unref);
    g_hash_table_unref(parts->missing);
}
