#include "import/attach/space.h"

#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "import/attach/status.h"
#include "import/perf/binary.h"
#include "util/each.h"

struct glh_space {
    pid_t pid;
    uint64_t program_inode;
    GArray *mappings;    /* by address */
    GPtrArray *binaries; /* the latest last; unloaded ones stay */
    Dwfl *dwfl;
};

static int find_no_debug_file(G_GNUC_UNUSED Dwfl_Module *module, G_GNUC_UNUSED void **data,
                              G_GNUC_UNUSED const char *name, G_GNUC_UNUSED Dwarf_Addr base,
                              G_GNUC_UNUSED const char *file, G_GNUC_UNUSED const char *link,
                              G_GNUC_UNUSED GElf_Word checksum, G_GNUC_UNUSED char **found)
{
    return -1;
}

static uint64_t program_inode(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/exe", pid);
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

glh_space *glh_space_new(pid_t pid)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_debug_file};
    glh_space *space = g_new(glh_space, 1);
    *space = (glh_space){pid, program_inode(pid),
                         g_array_new(false, false, sizeof(struct glh_live_mapping)),
                         g_ptr_array_new_with_free_func(g_free), dwfl_begin(&callbacks)};
    glh_space_refresh(space);
    return space;
}

void glh_space_free(glh_space *space)
{
    dwfl_end(space->dwfl);
    g_array_unref(space->mappings);
    g_ptr_array_unref(space->binaries);
    g_free(space);
}

Dwfl *glh_space_modules(const glh_space *space)
{
    return space->dwfl;
}

static int holds(const void *address, const void *mapping)
{
    const struct glh_live_mapping *it = mapping;
    return *(const uint64_t *)address < it->start ? -1 : *(const uint64_t *)address >= it->end;
}

const struct glh_live_mapping *glh_space_mapping_at(const glh_space *space, uint64_t address)
{
    return space->mappings->len ? bsearch(&address, space->mappings->data, space->mappings->len,
                                          sizeof(struct glh_live_mapping), holds)
                                : NULL;
}

struct glh_loaded_binary *glh_space_binary_at(const glh_space *space, uint64_t address)
{
    for (guint i = space->binaries->len; i-- > 0;) {
        struct glh_loaded_binary *binary = space->binaries->pdata[i];
        if (address < binary->record.start || address >= binary->record.end)
            continue;
        const struct glh_live_mapping *first = glh_space_mapping_at(space, binary->record.start);
        if (first && first->inode == binary->inode)
            return binary;
    }
    return NULL;
}

struct glh_loaded_binary *glh_space_program(const glh_space *space)
{
    GLH_EACH_POINTER (struct glh_loaded_binary, binary, space->binaries)
        if (binary->record.flags & GLH_MODULE_PROGRAM)
            return binary;
    return NULL;
}

/* The file may be in a container or deleted, and must outlast the process, so it is held open. The
 * first way to it needs privileges, and the second is only for the program. */
static const char *hold_file(const glh_space *space, const struct glh_live_mapping *code)
{
    static GHashTable *held;
    held = held ?: g_hash_table_new(NULL, NULL);
    g_autofree char *identity = g_strdup_printf("%" PRIu64 " %" PRIu64, code->device, code->inode);
    const char *key = g_intern_string(identity), *link = g_hash_table_lookup(held, key);
    g_autofree char *mapped = g_strdup_printf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, space->pid,
                                              code->start, code->end);
    g_autofree char *program = g_strdup_printf("/proc/%d/exe", space->pid);
    g_autofree char *named = g_strdup_printf("/proc/%d/root%s", space->pid, code->name);
    const char *const ways[] = {mapped, program, named};
    for (size_t i = 0; !link && i < G_N_ELEMENTS(ways); i++) {
        struct stat status;
        if (stat(ways[i], &status) != 0 || !S_ISREG(status.st_mode) ||
            (ways[i] != mapped && status.st_ino != code->inode))
            continue;
        int file = open(ways[i], O_RDONLY | O_CLOEXEC);
        g_autofree char *own = file < 0 ? NULL : g_strdup_printf("/proc/self/fd/%d", file);
        link = g_intern_string(own);
        g_hash_table_insert(held, (void *)key, (void *)link);
    }
    return link;
}

static void load_binary(glh_space *space, const struct glh_live_mapping *code)
{
    struct glh_loaded_binary *binary = g_new0(struct glh_loaded_binary, 1);
    binary->link = hold_file(space, code);
    binary->inode = code->inode;
    const char *mark = g_strrstr(code->name, " (deleted)");
    g_autofree char *path =
        g_strndup(code->name, mark ? (size_t)(mark - code->name) : strlen(code->name));
    binary->path = g_intern_string(path);
    struct stat status = {0};
    if (binary->link)
        stat(binary->link, &status);
    struct glh_perf_image image = {binary->link ?: "", code->start, code->end, code->file_offset,
                                   status.st_ino};
    g_autofree char *found = glh_perf_find_binary(&image, INT64_MAX, &binary->record);
    if (found) {
        dwfl_report_begin_add(space->dwfl);
        binary->module = dwfl_report_elf(space->dwfl, path, found, -1, binary->record.bias, true);
        dwfl_report_end(space->dwfl, NULL, NULL);
    }
    binary->record.flags = status.st_ino == space->program_inode ? GLH_MODULE_PROGRAM : 0;
    g_ptr_array_add(space->binaries, binary);
}

static bool parse_mapping(const char *line, struct glh_live_mapping *mapping)
{
    char rights[5];
    unsigned major, minor;
    int name_at;
    /* NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers */
    if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n",
               &mapping->start, &mapping->end, rights, &mapping->file_offset, &major, &minor,
               &mapping->inode, &name_at) != 7)
        return false;
    mapping->device = makedev(major, minor);
    mapping->name = g_intern_string(line + name_at);
    mapping->is_code = rights[2] == 'x';
    mapping->is_shared = rights[3] == 's';
    return true;
}

void glh_space_refresh(glh_space *space)
{
    g_autofree char *text = glh_proc_text(space->pid, "maps");
    if (!text || !*text || program_inode(space->pid) != space->program_inode)
        return;
    g_array_set_size(space->mappings, 0);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        struct glh_live_mapping mapping;
        if (parse_mapping(line, &mapping))
            g_array_append_val(space->mappings, mapping);
    }
    GLH_EACH (const struct glh_live_mapping, mapping, space->mappings)
        if (mapping->is_code && !mapping->is_shared && *mapping->name == '/' &&
            !glh_space_binary_at(space, mapping->start))
            load_binary(space, mapping);
}
