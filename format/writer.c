#include "format/writer.h"

#include <linux/mman.h>

#include "arch_syscall.h"
#include "base/populate.h"

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)
#define ADD(variable, value) __atomic_fetch_add(&(variable), value, __ATOMIC_ACQ_REL)
#define SWAP_IF(variable, expected, value)                                                         \
    __atomic_compare_exchange_n(&(variable), expected, value, false, __ATOMIC_ACQ_REL,             \
                                __ATOMIC_ACQUIRE)

enum {
    PAYLOAD_BYTES = GLH_SLOT_BYTES - sizeof(struct glh_chunk),
    SPARE_SLOTS = 8, /* of the lasting ones: see glh_writer_has_room */
    /* A slot's state is a count of the writers inside it, a lane, and a series plus 1. It is 0 for
     * a chunk that lasts, and for one that is being reused. */
    PINS = 0xffff,
    LANE_SHIFT = 16,
    SERIES_SHIFT = 24,
    UNUSED = 0x7f << SERIES_SHIFT, /* claimed by a writer that another overtook */
};

static const uint32_t record_bytes[GLH_CHUNK_KINDS] = {
    [GLH_CHUNK_METADATA] = sizeof(struct glh_metadata_entry),
    [GLH_CHUNK_MODULES] = sizeof(struct glh_module),
    [GLH_CHUNK_FRAMES] = sizeof(struct glh_frame),
    [GLH_CHUNK_OWNERS] = sizeof(struct glh_owner),
    [GLH_CHUNK_COUNTERS] = sizeof(struct glh_owner_counters),
    [GLH_CHUNK_THREADS] = sizeof(struct glh_thread),
    [GLH_CHUNK_SAMPLES] = sizeof(struct glh_sample),
    [GLH_CHUNK_HEAP] = sizeof(struct glh_heap_row),
    [GLH_CHUNK_TABLES] = sizeof(struct glh_table),
    [GLH_CHUNK_MAPPINGS] = sizeof(struct glh_shared_mapping),
};

static struct glh_chunk *chunk_at(const struct glh_writer *writer, uint32_t slot)
{
    return (struct glh_chunk *)((char *)writer->header + (size_t)slot * GLH_SLOT_BYTES);
}

static uint32_t lane_state(enum glh_series series, uint32_t lane)
{
    return (series + 1) << SERIES_SHIFT | lane << LANE_SHIFT;
}

void glh_writer_init(struct glh_writer *writer, void *memory, uint64_t bytes, uint32_t *slot_states,
                     uint64_t run_id)
{
    *writer = (struct glh_writer){
        .header = memory, .slot_states = slot_states, .slots = (uint32_t)(bytes / GLH_SLOT_BYTES)};
    for (uint32_t kind = 0; kind < GLH_CHUNK_KINDS; kind++)
        writer->streams[kind] = (struct glh_stream){kind, record_bytes[kind], 0};
    for (uint32_t lane = 0; lane < GLH_LANES; lane++) {
        writer->lanes[GLH_SERIES_SAMPLES][lane] = writer->streams[GLH_CHUNK_SAMPLES];
        writer->lanes[GLH_SERIES_HEAP][lane] = writer->streams[GLH_CHUNK_HEAP];
    }
    *writer->header = (struct glh_header){.version = GLH_FORMAT_VERSION,
                                          .header_bytes = GLH_SLOT_BYTES,
                                          .run_id = run_id,
                                          .used_bytes = GLH_SLOT_BYTES,
                                          .slot_bytes = GLH_SLOT_BYTES};
    __builtin_memcpy(writer->header->magic, GLH_MAGIC, sizeof writer->header->magic);
}

static bool pay_for(struct glh_run_budget *run, uint64_t file_bytes)
{
    if (!run->used || file_bytes <= LOAD(run->paid))
        return true;
    bool is_affordable = ADD(*run->used, GLH_SLOT_BYTES) + GLH_SLOT_BYTES <= run->limit;
    if (is_affordable)
        ADD(run->paid, GLH_SLOT_BYTES);
    else
        ADD(*run->used, -GLH_SLOT_BYTES);
    return is_affordable;
}

/* Returns a slot that has never been used, or 0. */
static uint32_t claim_fresh(struct glh_writer *writer)
{
    uint64_t used = LOAD(writer->header->used_bytes);
    for (;;) {
        uint32_t slot = (uint32_t)(used / GLH_SLOT_BYTES);
        if (slot >= LOAD(writer->slots))
            return 0;
        if (!pay_for(&writer->run, used + GLH_SLOT_BYTES)) {
            STORE(writer->slots, slot);
            return 0;
        }
        if (writer->file_backed && glh_populate(chunk_at(writer, slot), GLH_SLOT_BYTES) != 0) {
            writer->disk_full = true;
            STORE(writer->slots, slot);
            return 0;
        }
        if (SWAP_IF(writer->header->used_bytes, &used, used + GLH_SLOT_BYTES))
            return slot;
    }
}

static bool is_thinned_away(const struct glh_writer *writer, uint32_t state)
{
    uint32_t series = state >> SERIES_SHIFT;
    return series - 1 < GLH_SERIES_COUNT &&
           (state >> LANE_SHIFT & 0xff) < LOAD(writer->header->thinning[series - 1]);
}

static void wipe(struct glh_chunk *chunk)
{
    STORE(chunk->kind, GLH_CHUNK_UNWRITTEN);
    ADD(chunk->generation, 1);
    volatile uint64_t *words = (uint64_t *)(chunk + 1);
    for (size_t i = 0; i < PAYLOAD_BYTES / sizeof *words; i++)
        words[i] = 0;
}

/* Returns an emptied slot that is unused, or of a lane that was thinned away and that no writer is
 * inside; or 0. */
static uint32_t claim_thinned(struct glh_writer *writer)
{
    uint64_t used = LOAD(writer->header->used_bytes) / GLH_SLOT_BYTES; /* anyone can overwrite it */
    uint32_t slots = LOAD(writer->slots);
    slots = used < slots ? (uint32_t)used : slots;
    uint32_t first = LOAD(writer->next_reused);
    for (uint32_t i = 0; i < slots; i++) {
        uint32_t slot = (first + i) % slots, state = LOAD(writer->slot_states[slot]);
        if ((state & PINS) || (state != UNUSED && !is_thinned_away(writer, state)) ||
            !SWAP_IF(writer->slot_states[slot], &state, 0))
            continue;
        if (state == UNUSED)
            ADD(writer->unused_slots, -1U);
        STORE(writer->next_reused, slot);
        wipe(chunk_at(writer, slot));
        return slot;
    }
    return 0;
}

void glh_writer_thin(struct glh_writer *writer, enum glh_series series, uint32_t from)
{
    if (from + 1 < GLH_LANES)
        SWAP_IF(writer->header->thinning[series], &from, from + 1);
}

/* Samples give way to everything else, until they are down to an eighth of the file. */
static bool samples_can_give_way(const struct glh_writer *writer)
{
    uint32_t slots = LOAD(writer->slots), held = 0;
    for (uint32_t slot = 0; slot < slots; slot++) {
        uint32_t state = LOAD(writer->slot_states[slot]);
        held += state >> SERIES_SHIFT == GLH_SERIES_SAMPLES + 1 && !is_thinned_away(writer, state);
    }
    /* Each lane holds a slot however few its samples, so thinning a handful gains nothing. */
    return held >= slots / 8 && held >= 14;
}

static uint32_t claim_slot(struct glh_writer *writer)
{
    uint32_t thinning = LOAD(writer->header->thinning[GLH_SERIES_SAMPLES]);
    uint32_t thinnings = thinning + LOAD(writer->header->thinning[GLH_SERIES_HEAP]);
    /* Only a thinning frees slots, so a search that found none need not be repeated before one. */
    uint32_t slot = thinnings != LOAD(writer->exhausted_at) || LOAD(writer->unused_slots)
                        ? claim_thinned(writer)
                        : 0;
    if (slot)
        return slot;
    STORE(writer->exhausted_at, thinnings);
    slot = claim_fresh(writer);
    if (!slot)
        slot = claim_thinned(writer); /* a writer may have been inside one */
    if (!slot && samples_can_give_way(writer)) {
        glh_writer_thin(writer, GLH_SERIES_SAMPLES, thinning);
        slot = claim_thinned(writer);
    }
    return slot;
}

/* Gives the stream a new chunk in place of the one in `full`. */
static bool advance(struct glh_writer *writer, struct glh_stream *stream, uint32_t full,
                    uint32_t state)
{
    uint32_t slot = claim_slot(writer);
    if (!slot)
        return LOAD(stream->slot) != full;
    struct glh_chunk *chunk = chunk_at(writer, slot);
    chunk->bytes = GLH_SLOT_BYTES;
    chunk->record_bytes = stream->record_bytes;
    chunk->filled_bytes = 0;
    chunk->lane = state >> LANE_SHIFT & 0xff;
    STORE(chunk->kind, stream->kind);
    STORE(writer->slot_states[slot], state);
    if (!SWAP_IF(stream->slot, &full, slot)) {
        if (SWAP_IF(writer->slot_states[slot], &state, UNUSED))
            ADD(writer->unused_slots, 1);
        return true;
    }
    if (!state)
        ADD(writer->lasting_slots, 1);

    /* A full chunk would count as the program's memory. Counters and metadata are still written to.
     */
    if (full && writer->file_backed && stream->kind != GLH_CHUNK_COUNTERS &&
        stream->kind != GLH_CHUNK_METADATA)
        GLH_SYSCALL(__NR_madvise, chunk_at(writer, full), GLH_SLOT_BYTES, MADV_DONTNEED);
    else
        ADD(writer->resident_slots, 1);
    return true;
}

static void *take_room(struct glh_chunk *chunk, uint32_t bytes)
{
    /* Looking first keeps filled_bytes from wrapping while a full chunk has no successor. */
    if ((uint64_t)LOAD(chunk->filled_bytes) + bytes > PAYLOAD_BYTES)
        return NULL;
    uint64_t at = ADD(chunk->filled_bytes, bytes);
    return at + bytes <= PAYLOAD_BYTES ? (char *)(chunk + 1) + at : NULL;
}

static uint32_t lasting_limit(const struct glh_writer *writer)
{
    return LOAD(writer->slots) / 4 * 3;
}

bool glh_writer_has_room(const struct glh_writer *writer)
{
    return LOAD(writer->lasting_slots) + SPARE_SLOTS < lasting_limit(writer);
}

static void *reserve_lasting(struct glh_writer *writer, struct glh_stream *stream, uint32_t bytes)
{
    for (;;) {
        uint32_t slot = LOAD(stream->slot);
        void *room = slot ? take_room(chunk_at(writer, slot), bytes) : NULL;
        if (room)
            return room;
        if (LOAD(writer->lasting_slots) >= lasting_limit(writer) ||
            !advance(writer, stream, slot, 0))
            return NULL;
    }
}

/* Stores the first word last. Volatile keeps the loop from becoming a call to libc. */
static void *commit(void *room, const void *record, uint32_t bytes)
{
    typedef uint32_t __attribute__((may_alias)) word;
    volatile word *to = room;
    const word *from = record;
    for (size_t i = 1; i < bytes / sizeof(word); i++)
        to[i] = from[i]; // NOLINT(clang-analyzer-core.uninitialized.Assign): sizes match by kind
    STORE(to[0], from[0]);
    return room;
}

static void *append_lasting(struct glh_writer *writer, struct glh_stream *stream,
                            const void *record)
{
    void *room = reserve_lasting(writer, stream, stream->record_bytes);
    return room ? commit(room, record, stream->record_bytes) : NULL;
}

void *glh_write(struct glh_writer *writer, enum glh_chunk_kind kind, const void *record)
{
    return append_lasting(writer, &writer->streams[kind], record);
}

/* Keeps a slot from being reused while we write in it; false if it already has been. */
static bool pin(struct glh_writer *writer, uint32_t slot, uint32_t expected)
{
    uint32_t state = LOAD(writer->slot_states[slot]);
    while ((state & ~(uint32_t)PINS) == expected)
        if (SWAP_IF(writer->slot_states[slot], &state, state + 1))
            return true;
    return false;
}

static bool append_thinned(struct glh_writer *writer, enum glh_series series, uint64_t lane_bits,
                           const void *record)
{
    uint32_t lane = (uint32_t)__builtin_ctzll(lane_bits | 1ULL << (GLH_LANES - 1));
    uint32_t state = lane_state(series, lane);
    struct glh_stream *stream = &writer->lanes[series][lane];
    while (!is_thinned_away(writer, state)) {
        uint32_t slot = LOAD(stream->slot);
        if (slot && pin(writer, slot, state)) {
            void *room = take_room(chunk_at(writer, slot), stream->record_bytes);
            if (room)
                commit(room, record, stream->record_bytes);
            ADD(writer->slot_states[slot], -1U);
            if (room)
                return true;
        }
        if (!advance(writer, stream, slot, state))
            return false;
    }
    return true;
}

bool glh_write_sample(struct glh_writer *writer, const struct glh_sample *sample, uint64_t random)
{
    return append_thinned(writer, GLH_SERIES_SAMPLES, random, sample);
}

bool glh_write_heap_row(struct glh_writer *writer, const struct glh_heap_row *row)
{
    return append_thinned(writer, GLH_SERIES_HEAP, row->snapshot, row);
}

uint32_t glh_write_string(struct glh_writer *writer, const char *text)
{
    uint32_t bytes = 0;
    while (bytes < GLH_MAX_TEXT_BYTES && text[bytes])
        bytes++;
    struct glh_string *string = reserve_lasting(writer, &writer->streams[GLH_CHUNK_STRINGS],
                                                sizeof *string + ((bytes + 7) & ~7U));
    if (!string)
        return 0;
    STORE(string->bytes, bytes);
    volatile char *to = (char *)(string + 1);
    for (uint32_t i = 0; i < bytes; i++)
        to[i] = text[i];
    uint32_t id = ADD(writer->header->last_string, 1) + 1;
    STORE(string->id, id);
    return id;
}

struct glh_metadata_entry *glh_write_metadata(struct glh_writer *writer, const char *key,
                                              const char *text, uint64_t number)
{
    struct glh_metadata_entry entry = {glh_write_string(writer, key),
                                       text ? glh_write_string(writer, text) : 0, number};
    return entry.key ? glh_write(writer, GLH_CHUNK_METADATA, &entry) : NULL;
}

bool glh_write_table(struct glh_writer *writer, struct glh_table_writer *table, const char *name,
                     const char *columns, uint32_t key_columns)
{
    uint32_t count = 1;
    for (const char *at = columns; *at; at++)
        count += *at == ' ';
    struct glh_table record = {ADD(writer->last_table, 1) + 1, glh_write_string(writer, name),
                               glh_write_string(writer, columns), key_columns};
    *table = (struct glh_table_writer){
        record.id, {GLH_CHUNK_ROWS, sizeof(struct glh_row) + count * sizeof(uint64_t), 0}};
    return count <= GLH_MAX_COLUMNS && record.name && record.columns &&
           glh_write(writer, GLH_CHUNK_TABLES, &record);
}

bool glh_write_row(struct glh_writer *writer, struct glh_table_writer *table, const uint64_t *cells)
{
    struct glh_row *row = reserve_lasting(writer, &table->rows, table->rows.record_bytes);
    if (!row)
        return false;
    volatile uint64_t *to = row->cells;
    for (size_t i = 0; i < (table->rows.record_bytes - sizeof *row) / sizeof *to; i++)
        to[i] = cells[i];
    STORE(row->table, table->id);
    return true;
}
