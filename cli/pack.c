#include "cli/pack.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/load.h"
#include "cli/options.h"
#include "cli/output_file.h"
#include "report/read/repack.h"
#include "report/read/runs.h"
#include "report/symbols/symbols.h"
#include "report/views/common/terminal.h"
#include "util/error.h"
#include "util/progress.h"

struct packer {
    glh_symbolizer *symbolizer;
    bool by_hand; /* the user asked, and hears of each file */
    GHashTable *warnings_said;
};

static GBytes *pack(const struct packer *packer, const char *path, glh_cursor *cursor,
                    const GArray *metadata, GError **error)
{
    g_autoptr(glh_recording) recording = glh_recording_read(path, cursor);
    if (recording->truncated) {
        glh_fail(error,
                 "%s is truncated or damaged, and was left as it is; `glheap report` shows "
                 "what it holds",
                 path);
        return NULL;
    }
    g_autoptr(glh_symbols) symbols = glh_symbols_new(packer->symbolizer, recording);
    if (!glh_symbols_need_packing(symbols))
        return glh_repack(cursor, metadata, recording->names);
    g_autoptr(GBytes) names = glh_symbols_pack(symbols);
    g_autoptr(GPtrArray) warnings = glh_symbols_warnings(symbols);
    GLH_EACH_POINTER (char, warning, warnings)
        if (packer->by_hand && g_hash_table_add(packer->warnings_said, warning))
            glh_say("%s", warning);
    return glh_repack(cursor, metadata, names);
}

/* A file that is still written is copied first, so that its names are of what is kept. */
static GBytes *pack_so_far(const struct packer *packer, const char *path, glh_cursor *cursor,
                           const GArray *metadata, GError **error)
{
    if (!cursor->being_written)
        return pack(packer, path, cursor, metadata, error);
    g_autoptr(GArray) note = g_array_new(false, false, sizeof(struct glh_metadata));
    g_array_append_vals(note,
                        &(struct glh_metadata){GLH_META_NOTE_PREFIX "stopped",
                                               "It was still running when it was packed."},
                        1);
    g_autoptr(GBytes) copy = glh_repack(cursor, note, NULL);
    g_autoptr(glh_cursor) still = glh_cursor_over(path, copy, error);
    return still ? pack(packer, path, still, metadata, error) : NULL;
}

static GBytes *pack_with_members(const struct packer *packer, const char *path, glh_cursor *cursor,
                                 const GArray *metadata, const GPtrArray *members, GError **error)
{
    g_autoptr(GBytes) first = pack_so_far(packer, path, cursor, metadata, error);
    if (!first || !members->len)
        return g_steal_pointer(&first);
    g_autoptr(GString) file =
        g_string_new_len(g_bytes_get_data(first, NULL), (gssize)g_bytes_get_size(first));
    for (guint i = 0; i < members->len; i++) {
        const char *name = members->pdata[i];
        glh_progress("joining recording %u of %u", i + 2, members->len + 1);
        g_autoptr(glh_cursor) next = glh_cursor_open(name, error);
        g_autoptr(GBytes) member = next ? pack_so_far(packer, name, next, NULL, error) : NULL;
        if (!member)
            return NULL;
        if (!glh_join(file, member)) {
            glh_fail(error, "%s holds over 4 GiB, which is too much to join", name);
            return NULL;
        }
    }
    return g_string_free_to_bytes(g_steal_pointer(&file));
}

bool glh_check_replaceable(const char *path, GError **error)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    if (S_ISLNK(status.st_mode))
        return glh_fail(error,
                        "%s is a symbolic link, and nothing is written through one; name "
                        "the file itself",
                        path);
    if (!S_ISREG(status.st_mode))
        return glh_fail(error, "%s is not a regular file; name another", path);
    g_autoptr(glh_cursor) cursor = glh_cursor_open(path, NULL);
    return !cursor || !cursor->being_written ||
           glh_fail(error, "%s is still being written; wait until its program ends, or pack a copy",
                    path);
}

static bool save(const char *path, GBytes *packed, GError **error)
{
    return glh_outfile_replace(path, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed),
                               error);
}

/* The file keeps its owner when root packs it, and its time, which tells the newest run. */
static bool replace(const char *path, const glh_cursor *cursor, GBytes *packed, GError **error)
{
    struct stat old, now;
    if (fstat(cursor->descriptor, &old) != 0 || lstat(path, &now) != 0 ||
        old.st_dev != now.st_dev || old.st_ino != now.st_ino)
        return glh_fail(error, "%s was replaced while it was packed; pack it again", path);
    if (!save(path, packed, error))
        return false;
    utimensat(AT_FDCWD, path, (struct timespec[]){old.st_atim, old.st_mtim}, AT_SYMLINK_NOFOLLOW);
    return geteuid() != 0 || old.st_uid == 0 || lchown(path, old.st_uid, old.st_gid) == 0 ||
           glh_fail(error, "%s was packed, but now belongs to root: %s", path, g_strerror(errno));
}

static void announce(const char *path, GBytes *packed, guint processes)
{
    g_autofree char *name = glh_printable(path);
    glh_progress_end();
    printf("%s: %s", name, glh_size((double)g_bytes_get_size(packed)).text);
    if (processes > 1)
        printf(", %s processes", glh_exact(processes).text);
    putchar('\n');
}

static bool pack_file(const struct packer *packer, const char *path, const GArray *metadata,
                      GError **error)
{
    g_autoptr(glh_cursor) cursor = glh_cursor_open(path, error);
    if (cursor && (cursor->base || (cursor->being_written && !packer->by_hand)))
        return true;
    if (!cursor || !glh_check_replaceable(path, error))
        return false;
    g_autoptr(GPtrArray) members = glh_cursor_members(cursor, path);
    g_autoptr(GBytes) packed = pack_with_members(packer, path, cursor, metadata, members, error);
    if (!packed || !replace(path, cursor, packed, error))
        return false;
    if (packer->by_hand)
        announce(path, packed, members->len + 1);
    return true;
}

/* Names the descendants that follow a run's first file in `paths`, so that one is missed if it is
 * lost. One that still runs may yet remove its own file. */
static void list_descendants(const GPtrArray *paths, guint index, GArray *metadata)
{
    g_autoptr(glh_recording) first = glh_recording_open_definitions(paths->pdata[index]);
    while (first && !(first->header.flags & GLH_DESCENDANT) && ++index < paths->len) {
        g_autoptr(glh_recording) next = glh_recording_open_definitions(paths->pdata[index]);
        if (next &&
            (!(next->header.flags & GLH_DESCENDANT) || next->header.run_id != first->header.run_id))
            return;
        if (!next || next->being_written)
            continue;
        g_autofree char *name = g_path_get_basename(next->path);
        g_autofree char *key = g_strdup_printf(GLH_META_RUN_FILE_PREFIX "%" PRIu64,
                                               glh_recording_number(next, GLH_META_START_NS));
        struct glh_metadata entry = {g_intern_string(key), g_intern_string(name)};
        if (!glh_recording_metadata(first, key))
            g_array_append_val(metadata, entry);
    }
}

static size_t pack_files(const GPtrArray *paths, const GArray *metadata, bool by_hand)
{
    g_autoptr(glh_symbolizer) symbolizer = glh_symbolizer_new();
    g_autoptr(GHashTable) said = g_hash_table_new(NULL, NULL);
    const struct packer packer = {symbolizer, by_hand, said};
    size_t failures = 0;
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GError) error = NULL;
        glh_progress("packing recording %u of %u", i + 1, paths->len);
        g_autoptr(GArray) added = g_array_new(false, false, sizeof(struct glh_metadata));
        if (i == 0 && metadata)
            g_array_append_vals(added, metadata->data, metadata->len);
        if (i + 1 < paths->len)
            list_descendants(paths, i, added);
        if (!pack_file(&packer, paths->pdata[i], added, &error)) {
            glh_say("%s", error->message);
            failures++;
        }
    }
    glh_progress_end();
    return failures;
}

size_t glh_pack_files(const GPtrArray *paths, const GArray *metadata)
{
    return pack_files(paths, metadata, false);
}

bool glh_pack_to(const char *path, GBytes *recording, const GArray *metadata, GError **error)
{
    g_autoptr(glh_symbolizer) symbolizer = glh_symbolizer_new();
    g_autoptr(glh_cursor) cursor = glh_cursor_over(path, recording, error);
    g_autoptr(GBytes) packed =
        cursor ? pack(&(struct packer){symbolizer}, path, cursor, metadata, error) : NULL;
    return packed && glh_check_replaceable(path, error) && save(path, packed, error);
}

/* Joining in place removes files, so they must be one run's, and done with. */
static bool check_removable(const GPtrArray *paths, GError **error)
{
    g_autoptr(glh_cursor) first = glh_cursor_open(paths->pdata[0], error);
    GLH_EACH_POINTER (const char, path, paths) {
        g_autoptr(glh_cursor) cursor = first ? glh_cursor_open(path, error) : NULL;
        if (!cursor)
            return false;
        if (cursor->being_written)
            return glh_fail(
                error,
                "%s is still being written; wait until its program ends, or join a copy with -o",
                path);
        if (!cursor->base && cursor->header.run_id != first->header.run_id)
            return glh_fail(error,
                            "%s and %s are of different runs; name one, or join them with -o",
                            (char *)paths->pdata[0], path);
    }
    return glh_check_replaceable(paths->pdata[0], error);
}

/* With no `output`, the first file takes the others in. */
static bool join_files(const GPtrArray *paths, const char *output, GError **error)
{
    const char *path = paths->pdata[0];
    if (output ? !glh_outfile_check(output, NULL, error) || !glh_check_replaceable(output, error)
               : !check_removable(paths, error))
        return false;
    g_autoptr(glh_symbolizer) symbolizer = glh_symbolizer_new();
    g_autoptr(GHashTable) said = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) added = g_array_new(false, false, sizeof(struct glh_metadata));
    list_descendants(paths, 0, added);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 1; i < paths->len; i++)
        g_ptr_array_add(others, paths->pdata[i]);
    g_autoptr(glh_cursor) cursor = glh_cursor_open(path, error);
    g_autoptr(GBytes) packed = cursor ? pack_with_members(&(struct packer){symbolizer, true, said},
                                                          path, cursor, added, others, error)
                                      : NULL;
    if (!packed || !(output ? save(output, packed, error) : replace(path, cursor, packed, error)))
        return false;
    announce(output ?: path, packed, paths->len);
    GLH_EACH_POINTER (const char, other, others)
        if (!output && unlink(other) != 0 && errno != ENOENT)
            return glh_fail(error, "%s was joined, but cannot be removed: %s", other,
                            g_strerror(errno));
    return true;
}

int glh_pack_command(int argc, char **argv, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new("[FILE...]");
    g_option_context_set_summary(
        context, "Drops a recording's unused space, and stores its names, lines and types in it,\n"
                 "so that it outlives a rebuild and opens on another machine.");
    g_option_context_set_description(
        context, "It packs in place, with the other processes of each run. With no FILE it takes\n"
                 "the newest run here. `record` and `sim` pack when they end.");
    gboolean joins = false;
    g_autofree char *output = NULL;
    const GOptionEntry entries[] = {
        {"join", 0, 0, G_OPTION_ARG_NONE, &joins, "Move a run's other files into its first", NULL},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
         "Join them in FILE instead, and leave them as they are; they may still be written",
         "FILE"},
        {NULL}};
    g_option_context_add_main_entries(context, entries, NULL);
    glh_add_sysroot_option(context);
    char **files = glh_parse_options(context, argc, argv, error);
    g_auto(GStrv) newest = files && !files[0] ? glh_newest_run(error) : NULL;
    if (*error)
        return GLH_EXIT_ERROR;
    g_autoptr(GPtrArray) paths = glh_run_files(newest ?: files, true);
    if (output && glh_outfile_is_stdout(output)) {
        glh_fail(error, "a recording cannot go to stdout; name a file with -o");
        return GLH_EXIT_ERROR;
    }
    if (joins || output)
        return join_files(paths, output, error) ? 0 : GLH_EXIT_ERROR;
    return pack_files(paths, NULL, true) ? GLH_EXIT_ERROR : 0;
}
