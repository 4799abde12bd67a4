/* One .glh file in memory. It is foreign input: an id in a record may lead nowhere, so every lookup
 * can return NULL. Enums in samples and owners are in range, and stacks have no cycles. */
#pragma once
#include <glib.h>
#include <stdbool.h>

#include "format/metadata.h"
#include "format/recording.h"
#include "util/each.h"

struct glh_metadata {
    const char *key;
    const char *text; /* NULL for a number */
    uint64_t number;
};

struct glh_count_table {
    const char *name;
    char **columns; /* ends with NULL */
    uint32_t column_count, key_columns;
    size_t row_count;
    GArray *cells; /* uint64_t, row after row */
};

typedef struct glh_recording {
    char *path;
    struct glh_header header;
    bool truncated; /* or damaged further on: it holds what came before */
    bool being_written;

    GArray *metadata;  /* struct glh_metadata, one for each key, by key */
    GArray *modules;   /* struct glh_module, by id */
    GArray *frames;    /* struct glh_frame, by id */
    GArray *owners;    /* struct glh_owner, by id */
    GArray *counters;  /* struct glh_owner_counters */
    GArray *mappings;  /* struct glh_shared_mapping, by id */
    GArray *threads;   /* struct glh_thread, by tid */
    GArray *samples;   /* struct glh_sample, in no order; periods are as written, before thinning */
    GArray *heap_rows; /* struct glh_heap_row, of finished snapshots, by snapshot and owner */
    GPtrArray *tables; /* struct glh_count_table */
    GBytes *names;     /* what pack stored for report/symbols/, or NULL */

    GHashTable *strings; /* use glh_recording_string */
} glh_recording;

/* Fails if the file is missing, empty, foreign, newer or cut inside its header. */
glh_recording *glh_recording_open(const char *path, GError **error);

/* The same from memory. `path` is for messages; nothing of `bytes` is kept. */
glh_recording *glh_recording_parse(const char *path, GBytes *bytes, GError **error);

/* Without samples, counters, heap rows and table rows, and so quickly. NULL if it is unreadable. */
glh_recording *glh_recording_open_definitions(const char *path);

struct glh_cursor;
glh_recording *glh_recording_read(const char *path, struct glh_cursor *cursor);

void glh_recording_free(glh_recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_recording, glh_recording_free)

/* Results are borrowed from the recording. Text may be any bytes but 0. */
const char *glh_recording_string(const glh_recording *recording, uint32_t id);
const struct glh_module *glh_recording_module(const glh_recording *recording, uint32_t id);
const struct glh_frame *glh_recording_frame(const glh_recording *recording, uint32_t id);
const struct glh_owner *glh_recording_owner(const glh_recording *recording, uint32_t id);
const struct glh_thread *glh_recording_thread(const glh_recording *recording, uint32_t tid);

/* Fills `frames` with a stack, innermost first, and returns how many. */
size_t glh_recording_stack(const glh_recording *recording, uint32_t stack,
                           const struct glh_frame *frames[GLH_MAX_DEPTH]);

const struct glh_metadata *glh_recording_metadata(const glh_recording *recording, const char *key);
const char *glh_recording_text(const glh_recording *recording, const char *key);
uint64_t glh_recording_number(const glh_recording *recording, const char *key); /* 0 if absent */

/* Tables of one name and the same columns are joined into one. */
const struct glh_count_table *glh_recording_table(const glh_recording *recording, const char *name);

/* A column's index, or -1. */
int glh_table_column(const struct glh_count_table *table, const char *name);

/* 0 if `column` is -1. */
static inline uint64_t glh_table_cell(const struct glh_count_table *table, size_t row, int column)
{
    return column < 0 ? 0
                      : g_array_index(table->cells, uint64_t, row * table->column_count + column);
}
