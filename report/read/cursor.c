#include "report/read/cursor.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/liveness.h"
#include "util/error.h"

enum {
    MOST_UNWRITTEN_IN_A_ROW = 4096, /* a longer run of slots is a hole, even in a live file */
    MOST_TRAILING_ZEROS = 16,       /* that strings and names end in */
};

/* Returns how many bytes it got. pread, because a mapping of a file that shrinks would kill us. */
static size_t read_at(const glh_cursor *cursor, uint64_t offset, void *to, size_t bytes)
{
    if (offset >= cursor->file_bytes)
        return 0;
    bytes = MIN(bytes, cursor->file_bytes - offset);
    if (!cursor->memory) {
        ssize_t got = pread(cursor->descriptor, to, bytes, (off_t)(cursor->base + offset));
        return MAX(got, 0);
    }
    if (bytes)
        memcpy(to, (const char *)g_bytes_get_data(cursor->memory, NULL) + offset, bytes);
    return bytes;
}

static bool is_sound(const struct glh_header *header)
{
    return header->version > 0 && header->header_bytes >= sizeof *header &&
           header->used_bytes >= header->header_bytes &&
           header->slot_bytes >= sizeof(struct glh_chunk) &&
           header->thinning[GLH_SERIES_SAMPLES] < GLH_LANES &&
           header->thinning[GLH_SERIES_HEAP] < GLH_LANES;
}

static bool read_header(glh_cursor *cursor, const char *path, GError **error)
{
    struct glh_header *header = &cursor->header;
    size_t got = read_at(cursor, 0, header, sizeof *header);
    if (got == 0)
        return glh_fail(error, "%s is empty; record the program again", path);
    if (memcmp(header->magic, "PERFILE2", sizeof header->magic) == 0)
        return glh_fail(error, "%s is not a glheap recording but perf's; `glheap import` reads it",
                        path);
    if (memcmp(header->magic, GLH_MAGIC, MIN(got, sizeof header->magic)) != 0)
        return glh_fail(error, "%s is not a glheap recording; `glheap record` makes one", path);
    if (got < sizeof *header)
        return glh_fail(error, "%s is truncated inside its header; copy or record it again", path);
    if (header->version > GLH_FORMAT_VERSION)
        return glh_fail(error,
                        "%s is from a newer glheap (format version %u, and this one reads up to "
                        "%d); update glheap",
                        path, header->version, GLH_FORMAT_VERSION);
    if (!is_sound(header))
        return glh_fail(error, "%s has a damaged header; copy or record it again", path);
    cursor->next = header->header_bytes;
    return true;
}

static glh_cursor *new_cursor(void)
{
    glh_cursor *cursor = g_new0(glh_cursor, 1);
    cursor->descriptor = -1;
    cursor->payload = g_byte_array_new();
    return cursor;
}

static bool has_writer(int descriptor)
{
    if (flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return true;
    flock(descriptor, LOCK_UN);
    return glh_has_unlocked_writer(descriptor);
}

static bool open_file(glh_cursor *cursor, const char *path, GError **error)
{
    struct stat status;
    cursor->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (cursor->descriptor < 0 || fstat(cursor->descriptor, &status) != 0)
        return glh_fail(error, "cannot open %s: %s", path, g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return glh_fail(error, "%s is %s; name a .glh file", path,
                        S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    cursor->file_bytes = status.st_size;
    cursor->being_written = has_writer(cursor->descriptor);
    return true;
}

static bool open_member(glh_cursor *cursor, const char *path, GError **error)
{
    const char *mark = strrchr(path, '@');
    guint64 base;
    g_autofree char *whole = mark ? g_strndup(path, mark - path) : NULL;
    if (!mark || !g_ascii_string_to_unsigned(mark + 1, 10, 0, INT64_MAX, &base, NULL) ||
        access(path, F_OK) == 0 || access(whole, F_OK) != 0)
        return open_file(cursor, path, error);
    struct glh_chunk chunk = {0};
    if (!open_file(cursor, whole, error))
        return false;
    if (read_at(cursor, base - sizeof chunk, &chunk, sizeof chunk) < sizeof chunk ||
        chunk.kind != GLH_CHUNK_RECORDING)
        return glh_fail(error, "%s has no process at %s; `report --json` lists them", whole, mark);
    cursor->file_bytes = MIN(cursor->file_bytes - base, chunk.filled_bytes);
    cursor->base = base;
    return true;
}

glh_cursor *glh_cursor_open(const char *path, GError **error)
{
    g_autoptr(glh_cursor) cursor = new_cursor();
    bool opened = open_member(cursor, path, error) && read_header(cursor, path, error);
    return opened ? g_steal_pointer(&cursor) : NULL;
}

glh_cursor *glh_cursor_over(const char *path, GBytes *bytes, GError **error)
{
    g_autoptr(glh_cursor) cursor = new_cursor();
    cursor->memory = g_bytes_ref(bytes);
    cursor->file_bytes = g_bytes_get_size(bytes);
    return read_header(cursor, path, error) ? g_steal_pointer(&cursor) : NULL;
}

void glh_cursor_free(glh_cursor *cursor)
{
    if (cursor->descriptor >= 0)
        close(cursor->descriptor);
    g_bytes_unref(cursor->memory);
    g_byte_array_unref(cursor->payload);
    g_free(cursor);
}

void glh_cursor_rewind(glh_cursor *cursor)
{
    struct glh_header now;
    if (read_at(cursor, 0, &now, sizeof now) == sizeof now && is_sound(&now))
        cursor->header = now;
    cursor->next = cursor->header.header_bytes;
}

static bool is_thinned_away(const struct glh_header *header, const struct glh_chunk *chunk)
{
    if (chunk->kind == GLH_CHUNK_SAMPLES)
        return chunk->lane < header->thinning[GLH_SERIES_SAMPLES];
    return chunk->kind == GLH_CHUNK_HEAP && chunk->lane < header->thinning[GLH_SERIES_HEAP];
}

/* Reads the chunk header at `next`. False if it is cut or makes no sense. */
static bool step(glh_cursor *cursor)
{
    struct glh_chunk *chunk = &cursor->chunk;
    cursor->at = cursor->next;
    if (read_at(cursor, cursor->at, chunk, sizeof *chunk) < sizeof *chunk)
        return false;
    uint32_t bytes = chunk->kind == GLH_CHUNK_UNWRITTEN ? cursor->header.slot_bytes : chunk->bytes;
    cursor->next += bytes;
    return bytes >= sizeof *chunk && bytes % 8 == 0 && cursor->next <= cursor->header.used_bytes;
}

/* A slot or a record stays blank only if its writer is killed in the instant after claiming it.
 * More than that is what an interrupted copy leaves, if it set the file's length first. */
static void note_blanks(glh_cursor *cursor, size_t count)
{
    bool was_killed = !(cursor->header.flags & GLH_ENDED);
    cursor->truncated |= !cursor->being_written && count > was_killed;
}

static size_t trailing_zeros(const uint8_t *data, size_t bytes)
{
    size_t count = 0;
    while (count < bytes && !data[bytes - 1 - count])
        count++;
    return count;
}

bool glh_cursor_next(glh_cursor *cursor)
{
    cursor->truncated |= cursor->file_bytes < cursor->header.used_bytes;
    for (unsigned unwritten = 0; cursor->next < cursor->header.used_bytes;) {
        if (!step(cursor) || unwritten > MOST_UNWRITTEN_IN_A_ROW) {
            cursor->truncated = true;
            cursor->next = UINT64_MAX;
        } else if (cursor->chunk.kind == GLH_CHUNK_UNWRITTEN) {
            cursor->truncated |= (cursor->header.flags & GLH_PACKED) != 0;
            unwritten++;
            if (cursor->chunk.bytes == 0) /* else it was being reused */
                note_blanks(cursor, unwritten);
        } else if (is_thinned_away(&cursor->header, &cursor->chunk)) {
            unwritten = 0;
        } else {
            return true;
        }
    }
    return false;
}

GPtrArray *glh_cursor_members(glh_cursor *cursor, const char *path)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    glh_cursor_rewind(cursor);
    while (cursor->header.flags & GLH_JOINED && !cursor->base && glh_cursor_next(cursor))
        if (cursor->chunk.kind == GLH_CHUNK_RECORDING)
            g_ptr_array_add(
                paths, g_strdup_printf("%s@%" PRIu64, path, cursor->at + sizeof cursor->chunk));
    return paths;
}

static bool was_reused(const glh_cursor *cursor)
{
    struct glh_chunk now;
    return read_at(cursor, cursor->at, &now, sizeof now) < sizeof now ||
           now.generation != cursor->chunk.generation || now.kind != cursor->chunk.kind;
}

const uint8_t *glh_cursor_payload(glh_cursor *cursor, size_t *bytes)
{
    const struct glh_chunk *chunk = &cursor->chunk;
    uint64_t start = cursor->at + sizeof *chunk;
    size_t filled = MIN(chunk->filled_bytes, chunk->bytes - sizeof *chunk);
    g_byte_array_set_size(cursor->payload, MIN(filled, cursor->file_bytes - start));
    *bytes = read_at(cursor, start, cursor->payload->data, cursor->payload->len);
    cursor->truncated |= *bytes < filled;
    if (cursor->being_written && was_reused(cursor))
        *bytes = 0;
    if (cursor->next == cursor->header.used_bytes && chunk->kind <= GLH_CHUNK_NAMES)
        note_blanks(cursor, trailing_zeros(cursor->payload->data, *bytes) /
                                (chunk->record_bytes ?: MOST_TRAILING_ZEROS));
    return cursor->payload->data;
}
