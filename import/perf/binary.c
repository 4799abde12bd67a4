#include "import/perf/binary.h"

#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/page.h"
#include "util/build_id.h"

/* perf records a binary's data only when asked, and its bss as anonymous memory, so the segments
 * are taken from the file. `fits` is set if the mapping has just the size that the loader gives. */
static bool place(Elf *elf, const struct glh_perf_image *image, struct glh_module *module,
                  bool *fits)
{
    uint64_t low = UINT64_MAX, high = 0, code_bytes = 0;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD)
            continue;
        low = MIN(low, glh_page_down(segment.p_vaddr));
        high = MAX(high, segment.p_vaddr + segment.p_memsz);
        uint64_t first = glh_page_down(segment.p_offset), end = segment.p_offset + segment.p_filesz;
        if (segment.p_flags & PF_X && image->file_offset >= first && image->file_offset < end) {
            module->bias = image->start - image->file_offset + segment.p_offset - segment.p_vaddr;
            code_bytes = end - first;
        }
    }
    module->start = module->bias + low;
    module->end = module->bias + high;
    *fits = image->end - image->start - code_bytes < glh_page_bytes();
    return code_bytes;
}

/* Older perf pads every build ID to 20 bytes. */
static bool is_same_build(GBytes *recorded, const struct glh_module *module)
{
    size_t bytes = g_bytes_get_size(recorded);
    return module->build_id_bytes && module->build_id_bytes <= bytes &&
           memcmp(g_bytes_get_data(recorded, NULL), module->build_id, bytes) == 0;
}

static bool examine(const char *path, const struct glh_perf_image *image, int64_t written_ns,
                    struct glh_module *module)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    *module =
        (struct glh_module){.file_bytes = status.st_size,
                            .modified_ns = status.st_mtim.tv_sec * G_GUINT64_CONSTANT(1000000000) +
                                           status.st_mtim.tv_nsec};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    glh_build_id_read(elf, module);
    bool fits = false, placed = place(elf, image, module, &fits);
    elf_end(elf);
    close(file);
    if (image->build_id)
        return placed && is_same_build(image->build_id, module);
    return placed && (fits || image->inode == status.st_ino) &&
           (int64_t)module->modified_ns <= written_ns;
}

/* Where `perf record` keeps a copy of each binary that it sampled. */
static char *cached_path(GBytes *build_id)
{
    size_t bytes;
    const uint8_t *id = g_bytes_get_data(build_id, &bytes);
    GString *path = g_string_new(g_get_home_dir());
    g_string_append(path, "/.debug/.build-id/");
    for (size_t i = 0; i < bytes; i++)
        g_string_append_printf(path, i ? "%02x" : "%02x/", id[i]);
    return g_string_free(g_string_append(path, "/elf"), false);
}

char *glh_perf_find_binary(const struct glh_perf_image *image, int64_t written_ns,
                           struct glh_module *module)
{
    if (g_path_is_absolute(image->path) && examine(image->path, image, written_ns, module))
        return g_strdup(image->path);
    g_autofree char *copy = image->build_id ? cached_path(image->build_id) : NULL;
    if (copy && examine(copy, image, written_ns, module))
        return realpath(copy, NULL);
    /* No file has this size and time, so that no other of the same name is taken for it later. */
    *module = (struct glh_module){.start = image->start,
                                  .end = image->end,
                                  .bias = image->start - image->file_offset,
                                  .file_bytes = 1,
                                  .modified_ns = 1};
    if (image->build_id)
        glh_build_id_set(module, g_bytes_get_data(image->build_id, NULL),
                         g_bytes_get_size(image->build_id));
    return NULL;
}
