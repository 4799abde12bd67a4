#include "cli/launch/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
#include <zstd.h>

#include "util/error.h"

struct glh_trace_file {
    char *path;
    FILE *stream;
    ZSTD_CCtx *zstd; /* NULL for plain text */
};

static bool fail_to_write(const char *path, GError **error)
{
    return glh_fail(error, "cannot write %s: %s; name another file with -o", path,
                    g_strerror(errno));
}

glh_trace_file *glh_trace_file_open(const char *path, bool append, GError **error)
{
    int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (append ? O_APPEND : O_TRUNC);
    bool is_stdout = g_str_equal(path, "-");
    int descriptor = is_stdout ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, flags, 0600);
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!stream) {
        fail_to_write(path, error);
        return NULL;
    }
    /* Whole lines go out at once, so that processes that share stdout do not split each other's. */
    setvbuf(stream, NULL, _IONBF, 0);
    glh_trace_file *file = g_new(glh_trace_file, 1);
    *file = (glh_trace_file){g_strdup(is_stdout ? "stdout" : path), stream,
                             g_str_has_suffix(path, ".zst") ? ZSTD_createCCtx() : NULL};
    return file;
}

static bool compress(glh_trace_file *file, ZSTD_inBuffer in, ZSTD_EndDirective directive)
{
    char packed[1 << 16];
    size_t pending;
    do {
        ZSTD_outBuffer out = {packed, sizeof packed};
        pending = ZSTD_compressStream2(file->zstd, &out, &in, directive);
        if (ZSTD_isError(pending) || fwrite(packed, 1, out.pos, file->stream) != out.pos)
            return false;
    } while (directive == ZSTD_e_end ? pending != 0 : in.pos < in.size);
    return true;
}

bool glh_trace_file_write(glh_trace_file *file, const GString *text, GError **error)
{
    bool is_written = file->zstd
                          ? compress(file, (ZSTD_inBuffer){text->str, text->len}, ZSTD_e_continue)
                          : fwrite(text->str, 1, text->len, file->stream) == text->len;
    return is_written || fail_to_write(file->path, error);
}

bool glh_trace_file_close(glh_trace_file *file, GError **error)
{
    bool is_whole = !file->zstd || compress(file, (ZSTD_inBuffer){0}, ZSTD_e_end);
    is_whole = fclose(file->stream) == 0 && is_whole;
    if (!is_whole && error)
        fail_to_write(file->path, error);
    ZSTD_freeCCtx(file->zstd);
    g_free(file->path);
    g_free(file);
    return is_whole;
}
