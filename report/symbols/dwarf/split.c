/* libdw joins a skeleton only to a .dwo file that it opens itself, and reads no package before
 * 0.191. So we find the file, or make one of the unit's part of a package, and lead libdw to it. */
#include "report/symbols/dwarf/split.h"

#include <dwarf.h>
#include <string.h>
#include <unistd.h>

#include "report/symbols/binary/compressed.h"

/* A copy in memory, so that its section headers can be replaced. */
struct package {
    struct glh_elf_file file;
    GElf_Ehdr start;
    Elf_Data *index;
};

static void free_package(void *pointer)
{
    struct package *package = pointer;
    glh_elf_close(&package->file);
    g_free(package);
}

static struct package *open_package(struct glh_dwarf_parts *parts, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    if (!real)
        return NULL;
    if (!parts->packages)
        parts->packages = g_hash_table_new_full(NULL, NULL, NULL, free_package);
    struct package *package = g_hash_table_lookup(parts->packages, g_intern_string(real));
    struct glh_elf_file file;
    if (!package && glh_elf_open(&file, real)) {
        package = g_new0(struct package, 1);
        if (glh_elf_expand(&file, &package->file) &&
            gelf_getehdr(package->file.elf, &package->start))
            package->index = glh_elf_data(package->file.elf, ".debug_cu_index");
        g_hash_table_insert(parts->packages, (char *)file.path, package);
        glh_elf_close(&file);
    }
    return package && package->index ? package : NULL;
}

/* The index is 32-bit words: this header, the slots' unit IDs, the slots' rows, a row of section
 * codes, a row of offsets for each unit, and a row of sizes for each unit. */
enum { VERSION, COLUMNS, UNITS, SLOTS, HEADER_WORDS };

static uint64_t word(const Elf_Data *index, uint64_t place)
{
    return place < index->d_size / sizeof(uint32_t) ? ((const uint32_t *)index->d_buf)[place] : 0;
}

/* From 1; 0 if the package lacks the unit. */
static uint64_t row_of_unit(const Elf_Data *index, uint64_t id)
{
    uint64_t slots = MIN(word(index, SLOTS), index->d_size);
    for (uint64_t slot = 0, at = HEADER_WORDS; slot < slots; slot++, at += 2)
        if ((word(index, at) | word(index, at + 1) << 32) == id)
            return word(index, HEADER_WORDS + 2 * slots + slot);
    return 0;
}

/* Narrows a section to the unit's part of it. */
static void narrow_section(const Elf_Data *index, uint64_t row, const char *name, GElf_Shdr *header)
{
    enum { CODES = 9 };
    static const char *const names[][CODES] = {
        {"", "info", "types", "abbrev", "line", "loc", "str_offsets", "macinfo", "macro"},
        {"", "info", "", "abbrev", "line", "loclists", "str_offsets", "macro", "rnglists"}};
    uint64_t columns = word(index, COLUMNS), codes = HEADER_WORDS + 3 * word(index, SLOTS);
    for (uint64_t column = 0; column < MIN(columns, CODES); column++) {
        g_autofree char *wanted = g_strdup_printf(
            ".debug_%s.dwo", names[word(index, VERSION) >= 5][word(index, codes + column) % CODES]);
        if (strcmp(name, wanted) != 0)
            continue;
        header->sh_offset += word(index, codes + row * columns + column);
        header->sh_size = word(index, codes + (word(index, UNITS) + row) * columns + column);
        return;
    }
    if (g_str_has_suffix(name, "_index") || !strcmp(name, ".debug_types.dwo"))
        header->sh_name = 0;
}

/* Makes the package's copy read as one unit's .dwo file. The headers are appended, because libdw
 * still maps the earlier ones. */
static bool select_unit(struct package *package, uint64_t id)
{
    uint64_t row = row_of_unit(package->index, id);
    if (!row)
        return false;
    Elf *elf = package->file.elf;
    GElf_Ehdr start = package->start;
    g_autofree GElf_Shdr *headers = g_new0(GElf_Shdr, start.e_shnum);
    for (size_t i = 1; i < start.e_shnum && gelf_getshdr(elf_getscn(elf, i), &headers[i]); i++)
        narrow_section(package->index, row, glh_elf_section_name(elf, &headers[i]), &headers[i]);
    int descriptor = package->file.descriptor;
    start.e_shoff = lseek(descriptor, 0, SEEK_END);
    return write(descriptor, headers, start.e_shnum * sizeof *headers) > 0 &&
           pwrite(descriptor, &start, sizeof start, 0) > 0;
}

/* Where a file of that name may be: by the DWARF, by the binary, or by the recording. */
static GPtrArray *paths_of(const struct glh_dwarf_parts *parts, const char *name)
{
    GPtrArray *paths = glh_linked_paths(parts->file.path, name, NULL);
    g_ptr_array_extend_and_steal(paths, glh_linked_paths(parts->binary->path, name, NULL));
    g_ptr_array_extend_and_steal(paths,
                                 glh_linked_paths(parts->binary->path_by_recording, name, NULL));
    return paths;
}

static int find_in_package(struct glh_dwarf_parts *parts, uint64_t id)
{
    g_autofree char *name = g_strconcat(parts->binary->name, ".dwp", NULL);
    g_autoptr(GPtrArray) paths = paths_of(parts, name);
    g_ptr_array_add(paths, g_strconcat(parts->file.path, ".dwp", NULL));
    GLH_EACH_POINTER (const char, path, paths) {
        struct package *package = open_package(parts, path);
        if (package && select_unit(package, id))
            return package->file.descriptor;
    }
    return -1;
}

static bool has_unit(Elf *elf, uint64_t id)
{
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    uint64_t found = ~id;
    for (Dwarf_CU *unit = NULL;
         found != id && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, NULL, NULL);)
        dwarf_cu_info(unit, NULL, NULL, NULL, NULL, &found, NULL, NULL);
    dwarf_end(dwarf);
    return found == id;
}

static bool open_dwo(const struct glh_dwarf_parts *parts, Dwarf_Die *root, const char *name,
                     uint64_t id, struct glh_elf_file *file)
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(root, DW_AT_comp_dir, &attribute));
    g_autoptr(GPtrArray) paths = paths_of(parts, name);
    if (folder)
        g_ptr_array_insert(paths, 0, g_build_filename(folder, name, NULL));
    GLH_EACH_POINTER (const char, path, paths) {
        if (!glh_elf_open(file, path))
            continue;
        glh_elf_expand_zstd(file);
        if (has_unit(file->elf, id))
            return true;
        glh_elf_close(file);
    }
    return false;
}

/* For this one call, the skeleton's name for its .dwo file reads as the descriptor's path. */
static void join(Elf *elf, Dwarf_CU *skeleton, const char *name, int descriptor, Dwarf_Die *split)
{
    Elf_Scn *section = glh_elf_section(elf, ".debug_str") ?: glh_elf_section(elf, ".zdebug_str");
    /* Releases of libdw differ in which of these they read. */
    Elf_Data *strings = elf_getdata(section, NULL), *raw = elf_rawdata(section, NULL);
    size_t offset = strings ? (uintptr_t)name - (uintptr_t)strings->d_buf : 0;
    if (descriptor < 0 || !strings || !raw || offset >= strings->d_size) {
        dwarf_cu_info(skeleton, NULL, NULL, NULL, split, NULL, NULL, NULL);
        return;
    }
    enum { PATH_BYTES = 32 };
    void *real = strings->d_buf, *real_raw = raw->d_buf;
    g_autofree char *changed = g_malloc0(strings->d_size + PATH_BYTES);
    g_snprintf(changed + offset, PATH_BYTES, "/proc/self/fd/%d", descriptor);
    strings->d_buf = raw->d_buf = changed;
    dwarf_cu_info(skeleton, NULL, NULL, NULL, split, NULL, NULL, NULL);
    strings->d_buf = real;
    raw->d_buf = real_raw;
}

bool glh_split_unit(struct glh_dwarf_parts *parts, Dwarf_CU *skeleton, Dwarf_Die *split)
{
    Dwarf_Die root;
    Dwarf_Attribute attribute;
    uint64_t id = 0;
    *split = (Dwarf_Die){0};
    if (dwarf_cu_info(skeleton, NULL, NULL, &root, NULL, &id, NULL, NULL))
        return false;
    const char *name = dwarf_formstring(dwarf_attr(&root, DW_AT_dwo_name, &attribute)
                                            ?: dwarf_attr(&root, DW_AT_GNU_dwo_name, &attribute));
    if (!name)
        return false;
    struct glh_elf_file dwo = {0};
    int descriptor = find_in_package(parts, id);
    if (descriptor < 0 && open_dwo(parts, &root, name, id, &dwo))
        descriptor = dwo.descriptor;
    join(parts->file.elf, skeleton, name, descriptor, split);
    glh_elf_close(&dwo);
    if (!split->addr)
        g_hash_table_add(parts->missing, (char *)g_intern_string(name));
    return split->addr;
}
