#include "report/symbols/binary/files.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

bool glh_elf_open(struct glh_elf_file *file, const char *path)
{
    struct stat status;
    *file = (struct glh_elf_file){0};
    /* The path comes from a recording, and opening a pipe or a device could block. */
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return false;
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (file->descriptor < 0)
        return false;
    elf_version(EV_CURRENT);
    file->elf = elf_begin(file->descriptor, ELF_C_READ_MMAP, NULL);
    file->bytes = status.st_size;
    file->modified_ns = status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec;
    if (elf_kind(file->elf) == ELF_K_ELF)
        return true;
    elf_end(g_steal_pointer(&file->elf));
    close(file->descriptor);
    return false;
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
    const void *id = NULL;
    ssize_t bytes = dwelf_elf_gnu_build_id(file->elf, &id);
    module->build_id_bytes = CLAMP(bytes, 0, GLH_MAX_BUILD_ID_BYTES);
    if (bytes > 0)
        memcpy(module->build_id, id, module->build_id_bytes);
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

char *glh_build_id_text(const struct glh_module *module)
{
    GString *text = g_string_new("");
    for (uint32_t i = 0; i < MIN(module->build_id_bytes, GLH_MAX_BUILD_ID_BYTES); i++)
        g_string_append_printf(text, "%02x", module->build_id[i]);
    return g_string_free(text, FALSE);
}

static bool has_checksum(const struct glh_elf_file *file, uint32_t checksum)
{
    size_t bytes = 0;
    const char *contents = elf_rawfile(file->elf, &bytes);
    return contents && crc32_z(0, (const Bytef *)contents, bytes) == checksum;
}

static GPtrArray *debug_paths(const char *path, const char *link, const struct glh_module *recorded)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *id = glh_build_id_text(recorded);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *list =
        g_strconcat(SYSTEM_DEBUG_FOLDER ":", g_getenv("GLHEAP_DEBUG_PATH"), NULL);
    g_auto(GStrv) roots = g_strsplit(list, ":", 0);
    if (link) {
        g_ptr_array_add(paths, g_build_filename(folder, link, NULL));
        g_ptr_array_add(paths, g_build_filename(folder, ".debug", link, NULL));
    }
    for (char **root = roots; *root; root++) {
        if (**root && *id)
            g_ptr_array_add(paths,
                            g_strdup_printf("%s/.build-id/%.2s/%s.debug", *root, id, id + 2));
        if (**root && link) {
            g_ptr_array_add(paths, g_build_filename(*root, folder, link, NULL));
            g_ptr_array_add(paths, g_build_filename(*root, link, NULL));
        }
    }
    return paths;
}

bool glh_elf_open_debug(struct glh_elf_file *debug, const struct glh_elf_file *program,
                        const char *path, const struct glh_module *recorded)
{
    GElf_Word checksum = 0;
    const char *link = program->elf ? dwelf_elf_gnu_debuglink(program->elf, &checksum) : NULL;
    g_autoptr(GPtrArray) paths = debug_paths(path, link, recorded);
    for (size_t i = 0; i < paths->len; i++) {
        if (!strcmp(paths->pdata[i], path) || !glh_elf_open(debug, paths->pdata[i]))
            continue;
        if (recorded->build_id_bytes ? glh_elf_matches(debug, recorded)
                                     : has_checksum(debug, checksum))
            return true;
        glh_elf_close(debug);
    }
    return false;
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
