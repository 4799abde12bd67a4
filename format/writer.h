/* Writes a recording into memory, which is usually a mapped file. The recording is valid at every
 * instant. Needs no libc, takes no lock, and may be called from any thread or signal handler. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "format/recording.h"

/* Where records of one kind and size go next. Starts with slot 0. */
struct glh_stream {
    uint32_t kind;
    uint32_t record_bytes;
    uint32_t slot;
};

/* A limit on several files together. With `used` NULL there is none. */
struct glh_run_budget {
    uint64_t *used; /* shared with the other writers */
    uint64_t limit;
    uint64_t paid; /* this file's part of `used` */
};

struct glh_writer {
    struct glh_header *header;
    uint32_t *slot_states;
    uint32_t slots; /* drops to the slots in use when the disk is full, or the budget spent */
    uint32_t lasting_slots, unused_slots;
    uint32_t resident_slots; /* that were not dropped from memory */
    uint32_t last_table;
    uint32_t next_reused;
    uint32_t exhausted_at; /* the sum of the thinnings when no slot was left to reuse */
    bool file_backed; /* reserve disk space before each chunk, and drop full ones from memory */
    bool disk_full;
    struct glh_run_budget run;
    struct glh_stream streams[GLH_CHUNK_KINDS];
    struct glh_stream lanes[GLH_SERIES_COUNT][GLH_LANES];
};

/* A table of counts that is being written. */
struct glh_table_writer {
    uint32_t id;
    struct glh_stream rows;
};

enum { GLH_MAX_COLUMNS = 64 };

/* The size of the slot_states that a recording of this size needs. */
static inline size_t glh_writer_state_bytes(uint64_t recording_bytes)
{
    return recording_bytes / GLH_SLOT_BYTES * sizeof(uint32_t);
}

/* `memory` and `slot_states` are zeroed and stay the caller's. The first slot must be writable. */
void glh_writer_init(struct glh_writer *writer, void *memory, uint64_t bytes, uint32_t *slot_states,
                     uint64_t run_id);

/* Appends a metadata entry, module, frame, owner, counters, mapping or thread. These are never
 * thinned, and together take at most 3/4 of the file. Returns the stored record, which may be
 * updated, or NULL.
 */
void *glh_write(struct glh_writer *writer, enum glh_chunk_kind kind, const void *record);

/* False once a kind that can grow without bound (frames, owners, counters, threads) should stop, so
 * that some room stays for modules, metadata and tables. */
bool glh_writer_has_room(const struct glh_writer *writer);

/* Returns the string's id, or 0. Text past GLH_MAX_TEXT_BYTES is cut. */
uint32_t glh_write_string(struct glh_writer *writer, const char *text);

/* `text` may be NULL. Returns the stored record or NULL. */
struct glh_metadata_entry *glh_write_metadata(struct glh_writer *writer, const char *key,
                                              const char *text, uint64_t number);

/* `random` is fresh random bits, which choose the lane. False if the sample was lost; one that is
 * thinned away is not lost. */
bool glh_write_sample(struct glh_writer *writer, const struct glh_sample *sample, uint64_t random);

/* The lane is the number of trailing zero bits in row->snapshot. */
bool glh_write_heap_row(struct glh_writer *writer, const struct glh_heap_row *row);

/* Drops every other record of a series whose thinning is still `from`. */
void glh_writer_thin(struct glh_writer *writer, enum glh_series series, uint32_t from);

/* `columns` is names between single spaces, of which the first `key_columns` are keys. */
bool glh_write_table(struct glh_writer *writer, struct glh_table_writer *table, const char *name,
                     const char *columns, uint32_t key_columns);
bool glh_write_row(struct glh_writer *writer, struct glh_table_writer *table,
                   const uint64_t *cells);
