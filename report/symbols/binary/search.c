#include "report/symbols/binary/search.h"

#include <elfutils/libdwelf.h>
#include <string.h>
#include <zlib.h>

#include "report/symbols/binary/debuginfod.h"
#include "util/each.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

struct glh_search {
    GPtrArray *folders;  /* interned */
    GHashTable *indexes; /* by folder: arrays of its ELF files' paths, by build ID */
};

glh_search *glh_search_new(void)
{
    glh_search *search = g_new(glh_search, 1);
    search->folders = g_ptr_array_new();
    search->indexes =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    return search;
}

void glh_search_free(glh_search *search)
{
    g_ptr_array_unref(search->folders);
    g_hash_table_unref(search->indexes);
    g_free(search);
}

void glh_search_add_folder_of(glh_search *search, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (!g_ptr_array_find(search->folders, g_intern_string(folder), NULL))
        g_ptr_array_add(search->folders, (char *)g_intern_string(folder));
}

static GStrv user_debug_folders(void)
{
    return g_strsplit(g_getenv("GLHEAP_DEBUG_PATH") ?: "", ":", 0);
}

static const char *sysroot; /* interned */

void glh_search_under(const char *folder)
{
    sysroot = g_intern_string(folder);
}

static GPtrArray *debug_roots(void)
{
    GPtrArray *roots = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) folders = user_debug_folders();
    if (sysroot) {
        g_ptr_array_add(roots, g_strdup(sysroot));
        g_ptr_array_add(roots, g_build_filename(sysroot, SYSTEM_DEBUG_FOLDER, NULL));
    }
    g_ptr_array_add(roots, g_strdup(SYSTEM_DEBUG_FOLDER));
    for (char **folder = folders; *folder; folder++)
        g_ptr_array_add(roots, g_strdup(*folder));
    return roots;
}

static void add_to_index(GHashTable *index, const char *path)
{
    struct glh_elf_file file;
    struct glh_module build = {0};
    if (!glh_elf_open(&file, path))
        return;
    glh_elf_identify(&file, &build);
    g_autofree char *id = glh_build_id_text(&build);
    if (!g_hash_table_contains(index, id))
        g_hash_table_insert(index, g_strdup(id), g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(index, id), (char *)file.path);
    glh_elf_close(&file);
}

static GHashTable *index_of(glh_search *search, const char *folder)
{
    GHashTable *index = g_hash_table_lookup(search->indexes, folder);
    if (index)
        return index;
    index =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_hash_table_insert(search->indexes, g_strdup(folder), index);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!g_str_has_suffix(name, ".glh"))
            add_to_index(index, path);
    }
    return index;
}

/* What is looked for. */
struct wanted {
    const struct glh_module *build;
    enum glh_download kind;
    uint32_t checksum; /* of a debug file, if the build has no ID */
};

static bool has_checksum(const struct glh_elf_file *file, uint32_t checksum)
{
    size_t bytes = 0;
    const char *contents = elf_rawfile(file->elf, &bytes);
    return contents && crc32_z(0, (const Bytef *)contents, bytes) == checksum;
}

/* A binary, its stripped copy and its debug file all have one build ID. */
static bool is_wanted(const struct glh_elf_file *file, const struct wanted *wanted)
{
    if (wanted->kind == GLH_DOWNLOAD_BINARY)
        return glh_elf_matches(file, wanted->build) && !glh_elf_is_debug_only(file->elf);
    if (!wanted->build->build_id_bytes)
        return has_checksum(file, wanted->checksum);
    return glh_elf_matches(file, wanted->build) &&
           (glh_elf_has_dwarf(file->elf) || glh_elf_is_debug_only(file->elf));
}

static bool try_path(struct glh_elf_file *file, const char *path, const struct wanted *wanted)
{
    if (path && glh_elf_open(file, path) && is_wanted(file, wanted))
        return true;
    glh_elf_close(file);
    return false;
}

static bool try_paths(struct glh_elf_file *file, GPtrArray *paths, const struct wanted *wanted)
{
    for (size_t i = 0; paths && i < paths->len; i++)
        if (try_path(file, paths->pdata[i], wanted))
            return true;
    return false;
}

static bool try_folder(glh_search *search, struct glh_elf_file *file, const char *folder,
                       const struct wanted *wanted)
{
    g_autofree char *id = glh_build_id_text(wanted->build);
    return *id && *folder &&
           try_paths(file, g_hash_table_lookup(index_of(search, folder), id), wanted);
}

static bool try_debug_folders_and_servers(glh_search *search, struct glh_elf_file *file,
                                          const char *path, const struct wanted *wanted)
{
    g_auto(GStrv) folders = user_debug_folders();
    for (char **folder = folders; *folder; folder++)
        if (try_folder(search, file, *folder, wanted))
            return true;
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *cached = glh_debuginfod_fetch(wanted->kind, wanted->build, name);
    return try_path(file, cached, wanted);
}

GPtrArray *glh_linked_paths(const char *referrer, const char *link, const struct glh_module *build)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *id = build ? glh_build_id_text(build) : g_strdup("");
    g_autofree char *folder = g_path_get_dirname(referrer);
    g_autofree char *name = g_path_get_basename(link ?: "");
    g_autofree char *whole =
        !link || *link == '/' ? g_strdup(link) : g_build_filename(folder, link, NULL);
    g_autoptr(GPtrArray) roots = debug_roots();
    if (link && sysroot)
        g_ptr_array_add(paths, g_build_filename(sysroot, folder, ".debug", name, NULL));
    if (link) {
        g_ptr_array_add(paths, g_strdup(whole));
        g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
        g_ptr_array_add(paths, g_build_filename(folder, ".debug", name, NULL));
    }
    GLH_EACH_POINTER (const char, root, roots) {
        if (*root && *id)
            g_ptr_array_add(paths, g_strdup_printf("%s/.build-id/%.2s/%s.debug", root, id, id + 2));
        if (!*root || !link)
            continue;
        g_ptr_array_add(paths, g_build_filename(root, whole, NULL));
        g_ptr_array_add(paths, g_build_filename(root, name, NULL));
        /* A debug package that was unpacked elsewhere. */
        if (g_str_has_prefix(whole, SYSTEM_DEBUG_FOLDER "/"))
            g_ptr_array_add(paths,
                            g_build_filename(root, whole + strlen(SYSTEM_DEBUG_FOLDER), NULL));
    }
    return paths;
}

bool glh_find_binary(glh_search *search, struct glh_elf_file *file, const char *const *paths,
                     const struct glh_module *recorded)
{
    struct wanted wanted = {recorded, GLH_DOWNLOAD_BINARY};
    bool is_file = **paths == '/'; /* the vDSO is none */
    for (size_t i = 0; i < GLH_BINARY_PATHS; i++)
        if (try_path(file, paths[i], &wanted))
            return true;
    if (!is_file)
        return false;
    g_autoptr(GPtrArray) linked = glh_linked_paths(*paths, *paths, recorded);
    if (try_paths(file, linked, &wanted))
        return true;
    glh_search_add_folder_of(search, *paths);
    GLH_EACH_POINTER (const char, folder, search->folders)
        if (try_folder(search, file, folder, &wanted))
            return true;
    return try_debug_folders_and_servers(search, file, *paths, &wanted);
}

bool glh_find_debug_file(glh_search *search, struct glh_elf_file *debug,
                         const struct glh_elf_file *program, const char *const *paths,
                         const struct glh_module *recorded)
{
    struct wanted wanted = {recorded, GLH_DOWNLOAD_DEBUG_FILE};
    bool is_file = **paths == '/';
    const char *link =
        program->elf ? dwelf_elf_gnu_debuglink(program->elf, &wanted.checksum) : NULL;
    for (const char *const *path = paths; path < paths + GLH_BINARY_PATHS; path++) {
        if (path > paths && !*path)
            continue;
        g_autoptr(GPtrArray) linked =
            glh_linked_paths(*path, link, path == paths ? recorded : NULL);
        if (try_paths(debug, linked, &wanted) ||
            (recorded->build_id_bytes && try_path(debug, *path, &wanted)))
            return true;
    }
    return is_file && try_debug_folders_and_servers(search, debug, *paths, &wanted);
}
