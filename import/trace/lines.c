#include "import/trace/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "util/error.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { TEXT_BYTES = 1 << 20, READ_BYTES = 128 << 10, MAGIC_BYTES = 4 };

struct glh_trace_lines {
    const char *path;
    int descriptor;
    guint64 number;
    bool has_ended, follows_return;

    ZSTD_DCtx *zstd; /* NULL for plain text */
    ZSTD_inBuffer packed;
    bool is_inside_frame;
    char packed_bytes[READ_BYTES + MAGIC_BYTES];

    char *at, *end; /* what is left of the text, which is terminated */
    char text[TEXT_BYTES + 1];
};

static ssize_t read_some(glh_trace_lines *lines, char *to, size_t most, GError **error)
{
    ssize_t bytes = TEMP_FAILURE_RETRY(read(lines->descriptor, to, most));
    if (bytes < 0)
        glh_fail(error, "cannot read %s: %s", lines->path, g_strerror(errno));
    return bytes;
}

static ssize_t unpack_some(glh_trace_lines *lines, char *to, size_t most, GError **error)
{
    ZSTD_outBuffer out = {to, most};
    for (;;) {
        if (lines->is_inside_frame || lines->packed.pos < lines->packed.size) {
            size_t result = ZSTD_decompressStream(lines->zstd, &out, &lines->packed);
            if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge) {
                glh_fail(error,
                         "%s has a zstd window of over 2 GiB; compress it with --long=31 or less",
                         lines->path);
                return -1;
            }
            if (ZSTD_isError(result))
                break;
            lines->is_inside_frame = result != 0;
        }
        if (out.pos)
            return (ssize_t)out.pos;
        if (lines->packed.pos < lines->packed.size)
            continue;
        ssize_t bytes = read_some(lines, lines->packed_bytes, READ_BYTES, error);
        if (bytes < 0 || (bytes == 0 && !lines->is_inside_frame))
            return bytes;
        if (bytes == 0)
            break;
        lines->packed = (ZSTD_inBuffer){lines->packed_bytes, (size_t)bytes};
    }
    glh_fail(error,
             "%s is damaged or cut short after line %" G_GUINT64_FORMAT
             "; `zstd -dc` gives what is left of it",
             lines->path, lines->number);
    return -1;
}

/* Moves what is left to the front, and adds to it. */
static bool refill(glh_trace_lines *lines, GError **error)
{
    size_t left = (size_t)(lines->end - lines->at), room = MIN(READ_BYTES, TEXT_BYTES - left);
    if (!room)
        return glh_fail(error,
                        "%s:%" G_GUINT64_FORMAT ": this line is over 1 MiB, so it is not a trace",
                        lines->path, lines->number + 1);
    lines->at = memmove(lines->text, lines->at, left);
    ssize_t bytes = (lines->zstd ? unpack_some : read_some)(lines, lines->at + left, room, error);
    lines->has_ended = bytes <= 0;
    lines->end = lines->at + left + MAX(bytes, 0);
    *lines->end = '\0';
    return bytes >= 0;
}

static bool fill_magic(glh_trace_lines *lines, GError **error)
{
    while (lines->end - lines->at < MAGIC_BYTES && !lines->has_ended)
        if (!refill(lines, error))
            return false;
    return true;
}

/* pzstd starts with a skippable frame. */
static bool is_zstd(const char *start)
{
    guint32 magic = 0;
    memcpy(&magic, start, sizeof magic);
    magic = GUINT32_FROM_LE(magic);
    return magic == ZSTD_MAGICNUMBER ||
           (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

static bool read_start(glh_trace_lines *lines, GError **error)
{
    if (!fill_magic(lines, error))
        return false;
    if (is_zstd(lines->at)) {
        size_t bytes = (size_t)(lines->end - lines->at);
        lines->zstd = ZSTD_createDCtx();
        ZSTD_DCtx_setParameter(lines->zstd, ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
        lines->packed = (ZSTD_inBuffer){memcpy(lines->packed_bytes, lines->at, bytes), bytes};
        lines->at = lines->end;
        if (!fill_magic(lines, error))
            return false;
    }
    if (g_str_has_prefix(lines->at, BYTE_ORDER_MARK))
        lines->at += strlen(BYTE_ORDER_MARK);
    return true;
}

glh_trace_lines *glh_trace_lines_open(const char *path, GError **error)
{
    bool is_stdin = g_str_equal(path, "-");
    int descriptor = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        glh_fail(error, "cannot open %s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_autoptr(glh_trace_lines) lines = g_new0(glh_trace_lines, 1);
    lines->path = path;
    lines->descriptor = descriptor;
    lines->at = lines->end = lines->text;
    return read_start(lines, error) ? g_steal_pointer(&lines) : NULL;
}

void glh_trace_lines_close(glh_trace_lines *lines)
{
    close(lines->descriptor);
    ZSTD_freeDCtx(lines->zstd);
    g_free(lines);
}

char *glh_trace_lines_next(glh_trace_lines *lines, char **end, GError **error)
{
    for (;;) {
        if (lines->follows_return && lines->at < lines->end) {
            lines->at += *lines->at == '\n';
            lines->follows_return = false;
        }
        char *line = lines->at;
        *end = line + strcspn(line, "\r\n");
        if (!**end && *end < lines->end) {
            glh_fail(error,
                     "%s:%" G_GUINT64_FORMAT ": binary data; a trace is ASCII or UTF-8 text, "
                     "plain or compressed with zstd",
                     lines->path, lines->number + 1);
            return NULL;
        }
        if (**end || (lines->has_ended && line < *end)) {
            lines->follows_return = **end == '\r';
            lines->at = *end + (**end != '\0');
            **end = '\0';
            lines->number++;
            return line;
        }
        if (lines->has_ended || !refill(lines, error))
            return NULL;
    }
}

guint64 glh_trace_lines_number(const glh_trace_lines *lines)
{
    return lines->number;
}
