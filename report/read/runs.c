#include "report/read/runs.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "report/read/cursor.h"
#include "report/read/recording.h"
#include "util/error.h"

enum { CLOCK_SLACK_NS = 20000000 }; /* a file's time is that of the kernel's last tick */

struct file {
    char *path;
    bool is_recording, is_descendant, is_joined;
    uint64_t run_id;
    int64_t modified_ns;
};

static struct file file_at(char *path)
{
    struct file file = {.path = path};
    struct stat status;
    if (stat(path, &status) == 0)
        file.modified_ns = status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
    g_autoptr(glh_cursor) cursor = glh_cursor_open(path, NULL);
    if (cursor) {
        file.is_recording = true;
        file.is_descendant = cursor->header.flags & GLH_DESCENDANT;
        file.is_joined = cursor->header.flags & GLH_JOINED;
        file.run_id = cursor->header.run_id;
    }
    return file;
}

static void clear_file(void *file)
{
    g_free(((struct file *)file)->path);
}

static int compare_paths(const void *left, const void *right)
{
    return strverscmp(((const struct file *)left)->path, ((const struct file *)right)->path);
}

static GArray *files_in(const char *folder, const char *suffix)
{
    GArray *files = g_array_new(false, false, sizeof(struct file));
    g_array_set_clear_func(files, clear_file);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (!g_str_has_suffix(name, suffix))
            continue;
        struct file file = file_at(strcmp(folder, ".") == 0 ? g_strdup(name)
                                                            : g_build_filename(folder, name, NULL));
        g_array_append_val(files, file);
    }
    g_array_sort(files, compare_paths);
    return files;
}

struct search {
    GPtrArray *paths;
    GHashTable *seen;    /* files, runs and processes */
    GHashTable *folders; /* each one's files */
};

static bool is_new_file(struct search *search, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    return g_hash_table_add(search->seen, g_strdup_printf("file %jx %jx", (uintmax_t)status.st_dev,
                                                          (uintmax_t)status.st_ino));
}

static bool is_new_process(struct search *search, const char *path)
{
    g_autoptr(glh_recording) recording = glh_recording_open_definitions(path);
    if (!recording || !glh_recording_metadata(recording, GLH_META_START_NS))
        return true;
    return g_hash_table_add(search->seen,
                            g_strdup_printf("process %" PRIx64 " %" PRIu64 " %" PRIu64 " %s",
                                            recording->header.run_id,
                                            glh_recording_number(recording, GLH_META_PID),
                                            glh_recording_number(recording, GLH_META_START_NS),
                                            glh_recording_text(recording, GLH_META_HOST) ?: ""));
}

/* An unreadable file does not say whose it is, but its name and its time do. */
static bool is_damaged_descendant(const struct file *file, const struct file *first)
{
    if (file->is_recording)
        return false;
    g_autofree char *name = g_path_get_basename(file->path),
                    *own = g_path_get_basename(first->path);
    size_t stem = strlen(own) - (g_str_has_suffix(own, ".glh") ? strlen(".glh") : 0);
    if (strncmp(name, own, stem) != 0 ||
        !g_regex_match_simple("^\\.\\d+\\.\\d+\\.glh$", name + stem, G_REGEX_RAW, 0))
        return false;
    g_autoptr(glh_recording) recording = glh_recording_open_definitions(first->path);
    return recording && (uint64_t)file->modified_ns + CLOCK_SLACK_NS >=
                            glh_recording_number(recording, GLH_META_START_NS);
}

static void add_descendants(struct search *search, const struct file *first)
{
    g_autofree char *folder = g_path_get_dirname(first->path);
    if (!g_hash_table_add(search->seen,
                          g_strdup_printf("run %" PRIx64 " %s", first->run_id, folder)))
        return;
    const char *suffix = g_str_has_suffix(first->path, ".glh") ? ".glh" : ""; /* as in -o run.%p */
    if (!g_hash_table_contains(search->folders, folder))
        g_hash_table_insert(search->folders, g_strdup(folder), files_in(folder, suffix));
    const GArray *files = g_hash_table_lookup(search->folders, folder);
    GLH_EACH (const struct file, file, files)
        if (((file->is_descendant && file->run_id == first->run_id &&
              is_new_process(search, file->path)) ||
             is_damaged_descendant(file, first)) &&
            is_new_file(search, file->path))
            g_ptr_array_add(search->paths, g_strdup(file->path));
}

static void add_members(struct search *search, const char *path)
{
    g_autoptr(glh_cursor) cursor = glh_cursor_open(path, NULL);
    g_autoptr(GPtrArray) members = cursor ? glh_cursor_members(cursor, path) : g_ptr_array_new();
    GLH_EACH_POINTER (const char, member, members)
        if (is_new_process(search, member))
            g_ptr_array_add(search->paths, g_strdup(member));
}

static bool has_joined_file(char *const *paths)
{
    while (*paths && !file_at(*paths).is_joined)
        paths++;
    return *paths;
}

GPtrArray *glh_run_files(char *const *paths, bool with_descendants)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) folders =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    struct search search = {g_ptr_array_new_with_free_func(g_free), seen, folders};
    /* What was joined may still lie beside the joined file. */
    for (bool may_be_copies = has_joined_file(paths); *paths; paths++) {
        struct file file = file_at(*paths);
        if (!is_new_file(&search, *paths))
            continue;
        if (!(file.is_descendant || may_be_copies) || is_new_process(&search, *paths))
            g_ptr_array_add(search.paths, g_strdup(*paths));
        if (with_descendants && file.is_joined)
            add_members(&search, *paths);
        if (with_descendants && file.is_recording && !file.is_descendant)
            add_descendants(&search, &file);
    }
    return search.paths;
}

static const struct file *newest_of(const GArray *files, const struct file *first_in_run_of)
{
    const struct file *newest = NULL;
    GLH_EACH (const struct file, file, files) {
        bool wanted =
            !first_in_run_of || (!file->is_descendant && file->run_id == first_in_run_of->run_id);
        if (wanted && (!newest || file->modified_ns >= newest->modified_ns))
            newest = file;
    }
    return newest;
}

/* What the ranks of one job have in common; NULL for a file that is not known to be one of many. */
static char *job_of(const struct file *file, uint64_t *rank)
{
    g_autoptr(glh_recording) recording =
        file->is_descendant ? NULL : glh_recording_open_definitions(file->path);
    if (!recording)
        return NULL;
    const char *job = glh_recording_text(recording, GLH_META_JOB);
    uint64_t size = glh_recording_number(recording, GLH_META_JOB_SIZE);
    *rank = glh_recording_number(recording, GLH_META_RANK);
    if (job)
        return g_strdup(job);
    return size > 1 ? g_strdup_printf("%" PRIu64 " %s", size,
                                      glh_recording_text(recording, GLH_META_PROGRAM) ?: "")
                    : NULL;
}

/* The newest file of each rank of the job that `first` belongs to, as a set. */
static GHashTable *ranks_beside(const GArray *files, const struct file *first)
{
    uint64_t rank = 0;
    g_autofree char *wanted = job_of(first, &rank);
    g_autoptr(GHashTable) by_rank = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(by_rank, GSIZE_TO_POINTER(rank), (void *)first);
    GLH_EACH (const struct file, file, files) {
        g_autofree char *job = wanted ? job_of(file, &rank) : NULL;
        const struct file *known = g_hash_table_lookup(by_rank, GSIZE_TO_POINTER(rank));
        if (job && strcmp(job, wanted) == 0 && known != first &&
            (!known || file->modified_ns >= known->modified_ns))
            g_hash_table_insert(by_rank, GSIZE_TO_POINTER(rank), (void *)file);
    }
    GHashTable *ranks = g_hash_table_new(NULL, NULL);
    g_autoptr(GList) chosen = g_hash_table_get_values(by_rank);
    for (const GList *link = chosen; link; link = link->next)
        g_hash_table_add(ranks, link->data);
    return ranks;
}

char **glh_newest_run(GError **error)
{
    g_autoptr(GArray) files = files_in(".", ".glh");
    const struct file *newest = newest_of(files, NULL);
    if (!newest) {
        glh_fail(error, "no recording (*.glh) in this folder; name one, or make one with `glheap "
                        "record -- ./prog`");
        return NULL;
    }
    const struct file *first = newest->is_descendant ? newest_of(files, newest) : newest;
    g_autoptr(GHashTable) ranks = first ? ranks_beside(files, first) : NULL;
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    GLH_EACH (const struct file, file, files)
        if (first ? g_hash_table_contains(ranks, file) : file->run_id == newest->run_id)
            g_strv_builder_add(paths, file->path);
    return g_strv_builder_end(paths);
}
