#include "cli/export_output.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/recording.h"
#include "util/error.h"

bool glh_export_is_stdout(const char *path)
{
    return !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

static bool is_recording(const char *path)
{
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    char magic[sizeof GLH_MAGIC - 1];
    bool is_whole = fread(magic, sizeof magic, 1, file) == 1;
    fclose(file);
    return is_whole && memcmp(magic, GLH_MAGIC, sizeof magic) == 0;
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

bool glh_export_check_output(const char *path, GError **error)
{
    if (glh_export_is_stdout(path))
        return true;
    if (is_recording(path))
        return fail_to_write(path, "it is a recording, which would be lost", error);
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

bool glh_export_write_output(const char *path, const GString *bytes, GError **error)
{
    if (glh_export_is_stdout(path)) {
        fwrite(bytes->str, 1, bytes->len, stdout); /* main checks it */
        return true;
    }
    if (is_special(path))
        return write_in_place(path, bytes, error);
    g_autoptr(GError) failure = NULL;
    return g_file_set_contents_full(path, bytes->str, bytes->len, G_FILE_SET_CONTENTS_CONSISTENT,
                                    0600, &failure) ||
           fail_to_write(path, failure->message, error);
}
