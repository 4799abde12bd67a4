#include "cli/output_file.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/signals.h"
#include "format/recording.h"
#include "util/error.h"

bool glh_outfile_is_stdout(const char *path)
{
    return !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

static bool starts_with(const char *path, const char *magic)
{
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    char start[16] = "";
    bool is_read = fread(start, 1, sizeof start - 1, file) > 0;
    fclose(file);
    return is_read && g_str_has_prefix(start, magic);
}

static bool fail_to_write(const char *path, const char *cause, GError **error)
{
    return glh_fail(error, "cannot write %s: %s; name another file with -o", path, cause);
}

static bool is_special(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

static bool is_same_file(const struct stat *file, const char *path)
{
    struct stat other;
    return path && stat(path, &other) == 0 && other.st_dev == file->st_dev &&
           other.st_ino == file->st_ino;
}

bool glh_outfile_check_spares(const char *path, char *const *words, GError **error)
{
    struct stat file;
    if (!path || stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return true;
    if (starts_with(path, ELFMAG))
        return fail_to_write(path, "it is a program, and the output would replace it", error);
    bool is_input = is_same_file(&file, "/dev/stdin");
    for (; words && *words; words++) {
        const char *equals = strchr(*words, '=');
        is_input |= is_same_file(&file, *words) || (equals && is_same_file(&file, equals + 1));
    }
    return !is_input ||
           fail_to_write(path, "it is an input, and the output would replace it", error);
}

bool glh_outfile_check_sources(const char *path, const glh_profile *profile, GError **error)
{
    struct stat file;
    if (glh_outfile_is_stdout(path) || stat(path, &file) != 0)
        return true;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    bool is_source = false;
    GLH_EACH_POINTER (const struct glh_access_row, row, profile->access_rows)
        if (g_hash_table_add(seen, (void *)row->line->file))
            is_source |= is_same_file(&file, row->line->file);
    GLH_EACH_POINTER (const glh_object, object, profile->objects)
        if (object->site && g_hash_table_add(seen, (void *)object->site->file))
            is_source |= is_same_file(&file, object->site->file);
    return !is_source ||
           fail_to_write(path, "it is the program's source, and the output would replace it",
                         error);
}

bool glh_outfile_check(const char *path, char *const *words, GError **error)
{
    if (glh_outfile_is_stdout(path))
        return true;
    if (starts_with(path, GLH_MAGIC))
        return fail_to_write(path, "it is a recording, which would be lost", error);
    if (!glh_outfile_check_spares(path, words, error))
        return false;
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return fail_to_write(path, g_strerror(EISDIR), error);
    g_autofree char *folder = g_path_get_dirname(path);
    return is_special(path) || access(folder, W_OK) == 0 ||
           fail_to_write(path, g_strerror(errno), error);
}

static bool write_in_place(const char *path, const GString *bytes, GError **error)
{
    FILE *file = fopen(path, "we");
    bool written = file && fwrite(bytes->str, 1, bytes->len, file) == bytes->len;
    bool closed = file && fclose(file) == 0;
    return (written && closed) || fail_to_write(path, g_strerror(errno), error);
}

bool glh_outfile_replace(const char *path, const void *data, size_t bytes, GError **error)
{
    g_autoptr(GError) cause = NULL;
    glh_signals_hold();
    g_file_set_contents_full(path, data, (gssize)bytes,
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                             0600, &cause);
    glh_signals_release();
    return !cause || glh_fail(error, "cannot write %s: %s", path, cause->message);
}

bool glh_outfile_write(const char *path, const GString *bytes, GError **error)
{
    if (glh_outfile_is_stdout(path)) {
        fwrite(bytes->str, 1, bytes->len, stdout); /* main checks it */
        return true;
    }
    return is_special(path) ? write_in_place(path, bytes, error)
                            : glh_outfile_replace(path, bytes->str, bytes->len, error);
}
