#include "report/symbols/binary/files.h"

#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool glh_elf_adopt(struct glh_elf_file *file, int descriptor)
{
    struct stat status;
    *file = (struct glh_elf_file){.descriptor = descriptor};
    if (descriptor < 0)
        return false;
    elf_version(EV_CURRENT);
    if (!fstat(descriptor, &status)) {
        file->elf = elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
        file->bytes = status.st_size;
        file->modified_ns = status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec;
    }
    if (elf_kind(file->elf) == ELF_K_ELF)
        return true;
    elf_end(g_steal_pointer(&file->elf));
    close(descriptor);
    return false;
}

bool glh_elf_open(struct glh_elf_file *file, const char *path)
{
    /* The path comes from a recording, and opening a pipe or a device could block. */
    bool is_regular = g_file_test(path, G_FILE_TEST_IS_REGULAR);
    if (!glh_elf_adopt(file, is_regular ? open(path, O_RDONLY | O_CLOEXEC) : -1))
        return false;
    file->path = g_intern_string(path);
    return true;
}

void glh_elf_close(struct glh_elf_file *file)
{
    if (!file->elf)
        return;
    elf_end(g_steal_pointer(&file->elf));
    close(file->descriptor);
}

void glh_elf_identify(const struct glh_elf_file *file, struct glh_module *module)
{
    glh_build_id_read(file->elf, module);
    module->file_bytes = file->bytes;
    module->modified_ns = file->modified_ns;
}

bool glh_elf_matches(const struct glh_elf_file *file, const struct glh_module *recorded)
{
    struct glh_module found = {0};
    glh_elf_identify(file, &found);
    if (recorded->build_id_bytes)
        return found.build_id_bytes == recorded->build_id_bytes &&
               !memcmp(found.build_id, recorded->build_id, found.build_id_bytes);
    return found.file_bytes == recorded->file_bytes && found.modified_ns == recorded->modified_ns;
}

const char *glh_elf_section_name(Elf *elf, const GElf_Shdr *header)
{
    size_t names = 0;
    const char *name =
        elf_getshdrstrndx(elf, &names) ? NULL : elf_strptr(elf, names, header->sh_name);
    return name ? name : "";
}

Elf_Scn *glh_elf_section(Elf *elf, const char *name)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
            !strcmp(glh_elf_section_name(elf, &header), name))
            return section;
    return NULL;
}

Elf_Data *glh_elf_data(Elf *elf, const char *name)
{
    Elf_Data *data = elf_getdata(glh_elf_section(elf, name), NULL);
    return data && data->d_buf ? data : NULL;
}

bool glh_elf_has_dwarf(Elf *elf)
{
    return glh_elf_section(elf, ".debug_info") || glh_elf_section(elf, ".zdebug_info");
}

bool glh_elf_is_debug_only(Elf *elf)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
            return header.sh_type == SHT_NOBITS;
    return false;
}
