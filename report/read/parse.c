/* Reads a recording's chunks into arrays, and drops what would make them unsafe to use. */
#include <string.h>

#include "format/writer.h"
#include "report/read/cursor.h"
#include "report/read/recording.h"

enum { MOST_TABLES = 4096 };

struct parser {
    glh_cursor *cursor;
    glh_recording *recording;
    GArray *records[GLH_CHUNK_KINDS]; /* by kind */
    GHashTable *tables;               /* by id */
    GByteArray *names;
};

typedef void chunk_reader(struct parser *parser);

static bool is_finished(const uint8_t *record)
{
    return memcmp(record, &(uint32_t){0}, sizeof(uint32_t)) != 0;
}

/* A longer record is a later version's, whose further fields we skip. The first release's samples
 * end before their nodes, which then read as 0. */
static void read_records(struct parser *parser, GArray *records)
{
    size_t size = g_array_get_element_size(records), stride = parser->cursor->chunk.record_bytes;
    bool are_samples = parser->cursor->chunk.kind == GLH_CHUNK_SAMPLES;
    if (stride < (are_samples ? offsetof(struct glh_sample, cpu_node) : size)) {
        parser->cursor->truncated = true;
        return;
    }
    size_t bytes;
    const uint8_t *payload = glh_cursor_payload(parser->cursor, &bytes);
    struct glh_sample padded = {0};
    for (size_t at = 0; at + stride <= bytes; at += stride)
        if (is_finished(payload + at))
            g_array_append_vals(
                records, stride < size ? memcpy(&padded, payload + at, stride) : payload + at, 1);
}

static void read_strings(struct parser *parser)
{
    size_t bytes;
    const uint8_t *payload = glh_cursor_payload(parser->cursor, &bytes);
    for (size_t at = 0; at + sizeof(struct glh_string) <= bytes;) {
        const struct glh_string *string = (const void *)(payload + at);
        at += sizeof *string;
        if ((!string->id && !string->bytes) || string->bytes > bytes - at)
            return;
        if (string->id)
            g_hash_table_insert(
                parser->recording->strings, GUINT_TO_POINTER(string->id),
                g_strndup((const char *)payload + at, MIN(string->bytes, GLH_MAX_TEXT_BYTES)));
        at += (string->bytes + 7ULL) & ~7ULL;
    }
}

static bool refers_to_others(uint32_t kind)
{
    return kind == GLH_CHUNK_SAMPLES || kind == GLH_CHUNK_HEAP || kind == GLH_CHUNK_COUNTERS;
}

static void read_measurements(struct parser *parser)
{
    uint32_t kind = parser->cursor->chunk.kind;
    if (refers_to_others(kind))
        read_records(parser, parser->records[kind]);
}

static void read_definitions(struct parser *parser)
{
    uint32_t kind = parser->cursor->chunk.kind;
    if (kind == GLH_CHUNK_STRINGS) {
        read_strings(parser);
    } else if (kind == GLH_CHUNK_NAMES) {
        size_t bytes;
        const uint8_t *payload = glh_cursor_payload(parser->cursor, &bytes);
        g_byte_array_append(parser->names, payload, MIN(bytes, G_MAXINT - parser->names->len));
    } else if (kind < GLH_CHUNK_KINDS && parser->records[kind] && !refers_to_others(kind)) {
        read_records(parser, parser->records[kind]);
    }
}

static void read_rows(struct parser *parser)
{
    size_t bytes, stride = parser->cursor->chunk.record_bytes;
    if (parser->cursor->chunk.kind != GLH_CHUNK_ROWS || stride < sizeof(struct glh_row) ||
        stride % 8)
        return;
    const uint8_t *payload = glh_cursor_payload(parser->cursor, &bytes);
    for (size_t at = 0; at + stride <= bytes; at += stride) {
        const struct glh_row *row = (const void *)(payload + at);
        struct glh_count_table *table =
            g_hash_table_lookup(parser->tables, GUINT_TO_POINTER(row->table));
        if (table && stride >= sizeof *row + table->column_count * sizeof *row->cells) {
            g_array_append_vals(table->cells, row->cells, table->column_count);
            table->row_count++;
        }
    }
}

static void walk(struct parser *parser, chunk_reader *read)
{
    glh_cursor_rewind(parser->cursor);
    while (glh_cursor_next(parser->cursor))
        read(parser);
}

/* A live writer may thin the samples during the walk, and reuse chunks that were still to come. */
static void walk_measurements(struct parser *parser)
{
    struct glh_header *header = &parser->recording->header;
    do {
        for (uint32_t kind = 0; kind < GLH_CHUNK_ROWS; kind++)
            if (refers_to_others(kind))
                g_array_set_size(parser->records[kind], 0);
        walk(parser, read_measurements);
        *header = parser->cursor->header;
        glh_cursor_rewind(parser->cursor);
    } while (parser->cursor->header.thinning[GLH_SERIES_SAMPLES] >
             header->thinning[GLH_SERIES_SAMPLES]);
}

static void free_table(void *pointer)
{
    struct glh_count_table *table = pointer;
    g_strfreev(table->columns);
    g_array_unref(table->cells);
    g_free(table);
}

static struct glh_count_table *table_for(glh_recording *recording, const struct glh_table *record)
{
    const char *name = glh_recording_string(recording, record->name);
    const char *names = glh_recording_string(recording, record->columns);
    if (!name || !names)
        return NULL;
    g_auto(GStrv) columns = g_strsplit(names, " ", GLH_MAX_COLUMNS + 1);
    uint32_t count = g_strv_length(columns);
    if (count == 0 || count > GLH_MAX_COLUMNS || record->key_columns > count)
        return NULL;
    GLH_EACH_POINTER (struct glh_count_table, table, recording->tables)
        if (strcmp(table->name, name) == 0 &&
            g_strv_equal((const char **)table->columns, (const char **)columns))
            return table;
    struct glh_count_table table = {.name = name,
                                    .columns = g_steal_pointer(&columns),
                                    .column_count = count,
                                    .key_columns = record->key_columns,
                                    .cells = g_array_new(false, false, sizeof(uint64_t))};
    struct glh_count_table *kept = g_memdup2(&table, sizeof table);
    g_ptr_array_add(recording->tables, kept);
    return kept;
}

static void define_tables(struct parser *parser)
{
    GLH_EACH (const struct glh_table, record, parser->records[GLH_CHUNK_TABLES])
        if (parser->recording->tables->len < MOST_TABLES)
            g_hash_table_insert(parser->tables, GUINT_TO_POINTER(record->id),
                                table_for(parser->recording, record));
}

static int compare_first_words(const void *left, const void *right)
{
    return GLH_ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

static int compare_keys(const void *left, const void *right)
{
    return strcmp(((const struct glh_metadata *)left)->key,
                  ((const struct glh_metadata *)right)->key);
}

/* Sorts, and of equal records keeps the last. */
static void sort_unique(GArray *records, GCompareFunc compare)
{
    g_array_sort(records, compare);
    size_t size = g_array_get_element_size(records), kept = 0;
    for (size_t i = 0; i < records->len; i++) {
        const char *record = records->data + i * size;
        if (i + 1 == records->len || compare(record, record + size) != 0)
            memmove(records->data + kept++ * size, record, size);
    }
    g_array_set_size(records, kept);
}

static void name_metadata(glh_recording *recording, GArray *metadata)
{
    /* Slots are reused, so the keys' ids tell which entry is the later, and the file does not. */
    g_array_sort(metadata, compare_first_words);
    GLH_EACH (const struct glh_metadata_entry, entry, metadata) {
        struct glh_metadata named = {glh_recording_string(recording, entry->key),
                                     glh_recording_string(recording, entry->text), entry->number};
        if (named.key)
            g_array_append_val(recording->metadata, named);
    }
    sort_unique(recording->metadata, compare_keys);
}

static int compare_heap_rows(const void *left_row, const void *right_row)
{
    const struct glh_heap_row *left = left_row, *right = right_row;
    return GLH_ORDER(left->snapshot, right->snapshot) ?: GLH_ORDER(left->owner, right->owner);
}

static void keep_finished_snapshots(GArray *rows)
{
    sort_unique(rows, compare_heap_rows);
    uint32_t finished = 0, kept = 0;
    GLH_EACH (const struct glh_heap_row, row, rows) {
        if (row->owner == 0)
            finished = row->snapshot;
        if (row->snapshot == finished)
            g_array_index(rows, struct glh_heap_row, kept++) = *row;
    }
    g_array_set_size(rows, kept);
}

static void keep_known_samples(GArray *samples)
{
    uint32_t kept = 0;
    GLH_EACH (struct glh_sample, sample, samples) {
        if (sample->target > GLH_TARGET_UNTAGGED)
            sample->target = GLH_TARGET_UNKNOWN;
        if (sample->recovery >= GLH_RECOVERY_COUNT)
            sample->recovery = GLH_LOST_NO_ADDRESS;
        if (sample->residency > GLH_IN_DRAM)
            sample->residency = GLH_NOT_PROBED;
        if (sample->source != GLH_SOURCE_AUTO && sample->source < GLH_SOURCE_COUNT)
            g_array_index(samples, struct glh_sample, kept++) = *sample;
    }
    g_array_set_size(samples, kept);
}

static void make_safe(glh_recording *recording)
{
    GArray *by_id[] = {recording->modules, recording->frames, recording->owners, recording->threads,
                       recording->mappings};
    for (size_t i = 0; i < G_N_ELEMENTS(by_id); i++)
        sort_unique(by_id[i], compare_first_words);
    GLH_EACH (struct glh_module, module, recording->modules)
        module->build_id_bytes = MIN(module->build_id_bytes, GLH_MAX_BUILD_ID_BYTES);
    GLH_EACH (struct glh_frame, frame, recording->frames)
        if (frame->inner >= frame->id)
            frame->inner = 0;
    GLH_EACH (struct glh_owner, owner, recording->owners)
        if (owner->origin < GLH_FROM_MALLOC || owner->origin > GLH_FROM_STACK)
            owner->origin = GLH_FROM_MALLOC;
    GLH_EACH (struct glh_thread, thread, recording->threads)
        thread->name[sizeof thread->name - 1] = '\0';
    keep_known_samples(recording->samples);
    keep_finished_snapshots(recording->heap_rows);
}

#define ARRAY_OF(type) g_array_new(false, false, sizeof(struct type))

static glh_recording *new_recording(const char *path)
{
    glh_recording recording = {.path = g_strdup(path),
                               .metadata = ARRAY_OF(glh_metadata),
                               .modules = ARRAY_OF(glh_module),
                               .frames = ARRAY_OF(glh_frame),
                               .owners = ARRAY_OF(glh_owner),
                               .counters = ARRAY_OF(glh_owner_counters),
                               .mappings = ARRAY_OF(glh_shared_mapping),
                               .threads = ARRAY_OF(glh_thread),
                               .samples = ARRAY_OF(glh_sample),
                               .heap_rows = ARRAY_OF(glh_heap_row),
                               .tables = g_ptr_array_new_with_free_func(free_table),
                               .strings = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return g_memdup2(&recording, sizeof recording);
}

static glh_recording *read_recording(const char *path, glh_cursor *cursor, bool whole)
{
    glh_recording *recording = new_recording(path);
    g_autoptr(GArray) metadata = ARRAY_OF(glh_metadata_entry);
    g_autoptr(GArray) tables = ARRAY_OF(glh_table);
    g_autoptr(GHashTable) tables_by_id = g_hash_table_new(NULL, NULL);
    g_autoptr(GByteArray) names = g_byte_array_new();
    struct parser parser = {cursor,
                            recording,
                            {[GLH_CHUNK_METADATA] = metadata,
                             [GLH_CHUNK_MODULES] = recording->modules,
                             [GLH_CHUNK_FRAMES] = recording->frames,
                             [GLH_CHUNK_OWNERS] = recording->owners,
                             [GLH_CHUNK_COUNTERS] = recording->counters,
                             [GLH_CHUNK_MAPPINGS] = recording->mappings,
                             [GLH_CHUNK_THREADS] = recording->threads,
                             [GLH_CHUNK_SAMPLES] = recording->samples,
                             [GLH_CHUNK_HEAP] = recording->heap_rows,
                             [GLH_CHUNK_TABLES] = tables},
                            tables_by_id,
                            names};
    /* In this order, so that a live file has defined whatever its measurements refer to. */
    recording->header = cursor->header;
    if (whole)
        walk_measurements(&parser);
    walk(&parser, read_definitions);
    define_tables(&parser);
    if (whole && tables->len)
        walk(&parser, read_rows);
    name_metadata(recording, metadata);
    make_safe(recording);
    recording->truncated = cursor->truncated;
    recording->being_written = cursor->being_written;
    if (names->len && !cursor->truncated)
        recording->names = g_byte_array_free_to_bytes(g_steal_pointer(&names));
    return recording;
}

glh_recording *glh_recording_read(const char *path, glh_cursor *cursor)
{
    return read_recording(path, cursor, true);
}

glh_recording *glh_recording_open_definitions(const char *path)
{
    g_autoptr(glh_cursor) cursor = glh_cursor_open(path, NULL);
    return cursor ? read_recording(path, cursor, false) : NULL;
}

glh_recording *glh_recording_open(const char *path, GError **error)
{
    g_autoptr(glh_cursor) cursor = glh_cursor_open(path, error);
    return cursor ? glh_recording_read(path, cursor) : NULL;
}

glh_recording *glh_recording_parse(const char *path, GBytes *bytes, GError **error)
{
    g_autoptr(glh_cursor) cursor = glh_cursor_over(path, bytes, error);
    return cursor ? glh_recording_read(path, cursor) : NULL;
}
