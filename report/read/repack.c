#include "report/read/repack.h"

#include <string.h>

static void pad(GString *bytes)
{
    g_string_append_len(bytes, "\0\0\0\0\0\0\0", (gssize)(-bytes->len % 8));
}

static void add_chunk(GString *file, struct glh_chunk chunk, const void *payload, size_t bytes)
{
    if (bytes == 0)
        return;
    chunk.generation = 0;
    chunk.filled_bytes = bytes;
    chunk.bytes = sizeof chunk + (bytes + 7) / 8 * 8;
    g_string_append_len(file, (const char *)&chunk, sizeof chunk);
    g_string_append_len(file, payload, (gssize)bytes);
    pad(file);
}

static uint32_t add_string(GString *strings, uint32_t *last_id, const char *text)
{
    if (!text)
        return 0;
    struct glh_string string = {++*last_id, strnlen(text, GLH_MAX_TEXT_BYTES)};
    g_string_append_len(strings, (const char *)&string, sizeof string);
    g_string_append_len(strings, text, string.bytes);
    pad(strings);
    return string.id;
}

static void add_metadata(GString *file, uint32_t *last_string, const GArray *metadata)
{
    g_autoptr(GString) strings = g_string_new(NULL);
    g_autofree struct glh_metadata_entry *records = g_new(struct glh_metadata_entry, metadata->len);
    struct glh_metadata_entry *record = records;
    GLH_EACH (const struct glh_metadata, entry, metadata) {
        record->key = add_string(strings, last_string, entry->key);
        record->text = add_string(strings, last_string, entry->text);
        record++->number = entry->number;
    }
    add_chunk(file, (struct glh_chunk){.kind = GLH_CHUNK_STRINGS}, strings->str, strings->len);
    add_chunk(file, (struct glh_chunk){.kind = GLH_CHUNK_METADATA, .record_bytes = sizeof *record},
              records, metadata->len * sizeof *record);
}

GBytes *glh_repack(glh_cursor *cursor, const GArray *metadata, GBytes *names)
{
    struct glh_header header = cursor->header;
    GString *file = g_string_new_len((const char *)&header, sizeof header);
    for (glh_cursor_rewind(cursor); glh_cursor_next(cursor);) {
        if (cursor->chunk.kind == GLH_CHUNK_RECORDING)
            continue;
        size_t bytes;
        const uint8_t *payload = glh_cursor_payload(cursor, &bytes);
        if (cursor->chunk.kind != GLH_CHUNK_NAMES)
            add_chunk(file, cursor->chunk, payload, bytes);
    }
    if (metadata)
        add_metadata(file, &header.last_string, metadata);
    if (names)
        add_chunk(file, (struct glh_chunk){.kind = GLH_CHUNK_NAMES}, g_bytes_get_data(names, NULL),
                  g_bytes_get_size(names));
    header.header_bytes = sizeof header;
    header.used_bytes = file->len;
    header.flags = (header.flags | GLH_PACKED) & ~GLH_JOINED;
    memcpy(file->str, &header, sizeof header);
    return g_string_free_to_bytes(file);
}

bool glh_join(GString *file, GBytes *member)
{
    size_t bytes;
    const void *data = g_bytes_get_data(member, &bytes);
    if (bytes > UINT32_MAX - 2 * sizeof(struct glh_chunk))
        return false;
    add_chunk(file, (struct glh_chunk){.kind = GLH_CHUNK_RECORDING}, data, bytes);
    struct glh_header *header = (void *)file->str;
    header->used_bytes = file->len;
    header->flags |= GLH_JOINED;
    return true;
}
