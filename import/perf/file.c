#include "import/perf/file.h"

#include <zstd.h>

#include "util/error.h"

/* The records that perf adds to the kernel's. */
enum {
    RECORD_ATTR = 64,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_END_OF_ROUND = 68,
    RECORD_AUXTRACE = 71,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED_2 = 83,
};

enum { PIPE_HEADER_BYTES = 16, SECTION_BYTES = 16, FEATURES = 256, FEATURE_FOLDER = 24 };

struct reader {
    struct glh_perf_fields whole;
    struct glh_perf_header *header;
    struct glh_perf_order order;
    ZSTD_DCtx *zstd;
    GByteArray *inflated; /* a record can straddle two compressed ones */
    bool inflating;
    GError **error;
};

static bool read_records(struct reader *reader, struct glh_perf_fields *records);

static bool damaged(struct reader *reader, const char *what)
{
    return glh_fail(reader->error, "it is damaged: %s; copy or record it again", what);
}

static bool truncated(struct reader *reader, const char *where)
{
    return glh_fail(reader->error,
                    "it is truncated or damaged: %s run past its end; copy or "
                    "record it again",
                    where);
}

static bool inflate_records(struct reader *reader, struct glh_perf_fields packed)
{
    if (reader->inflating || packed.overrun)
        return damaged(reader, "a compressed record is malformed");
    ZSTD_inBuffer in = {packed.at, packed.left};
    for (bool full = true; full || in.pos < in.size;) {
        guint kept = reader->inflated->len;
        g_byte_array_set_size(reader->inflated, kept + ZSTD_DStreamOutSize());
        ZSTD_outBuffer out = {reader->inflated->data, reader->inflated->len, kept};
        if (ZSTD_isError(ZSTD_decompressStream(reader->zstd, &out, &in)))
            return damaged(reader, "its compressed records do not decompress");
        full = out.pos == out.size;
        struct glh_perf_fields records = {reader->inflated->data, out.pos};
        reader->inflating = true;
        if (!read_records(reader, &records))
            return false;
        reader->inflating = false;
        g_byte_array_set_size(reader->inflated, out.pos);
        g_byte_array_remove_range(reader->inflated, 0, out.pos - records.left);
    }
    return true;
}

static bool read_kernel_record(struct reader *reader, const struct perf_event_header *record)
{
    const struct perf_event_attr *event = glh_perf_event_of(reader->header, record);
    if (!event)
        return damaged(reader, "a record belongs to none of its events");
    struct glh_perf_sample sample;
    if (record->type == PERF_RECORD_SAMPLE && !glh_perf_decode_sample(event, record, &sample))
        return damaged(reader, "a sample is shorter than its event says");
    glh_perf_order_add(&reader->order, event, record);
    return true;
}

static bool read_piped_event(struct reader *reader, struct glh_perf_fields body)
{
    struct glh_perf_fields start = body;
    glh_perf_skip(&start, offsetof(struct perf_event_attr, size), 1);
    uint64_t bytes = glh_perf_take(&start, 4) ?: PERF_ATTR_SIZE_VER0;
    struct glh_perf_fields attr = glh_perf_take_part(&body, bytes);
    return glh_perf_add_event(reader->header, attr, body) ||
           damaged(reader, "an event is malformed");
}

/* Some of perf's records are followed by data that their size leaves out. */
static bool skip_appendix(struct reader *reader, struct glh_perf_fields *rest, uint64_t bytes)
{
    glh_perf_skip(rest, bytes, 1);
    return !rest->overrun || truncated(reader, "its traces");
}

static bool read_record(struct reader *reader, const struct perf_event_header *record,
                        struct glh_perf_fields *rest)
{
    struct glh_perf_fields body = glh_perf_body(record);
    switch (record->type) {
    case RECORD_ATTR:
        return read_piped_event(reader, body);
    case RECORD_TRACING_DATA:
        return skip_appendix(reader, rest, glh_perf_take(&body, 4));
    case RECORD_AUXTRACE:
        return skip_appendix(reader, rest, glh_perf_take(&body, 8));
    case RECORD_BUILD_ID:
        return glh_perf_add_build_id(reader->header, record->misc, body) ||
               damaged(reader, "a build ID is malformed");
    case RECORD_END_OF_ROUND:
        glh_perf_order_end_round(&reader->order);
        return true;
    case RECORD_FEATURE: {
        uint64_t feature = glh_perf_take(&body, 8);
        return glh_perf_add_feature(reader->header, feature, body) ||
               damaged(reader, "its description of the machine is malformed");
    }
    case RECORD_COMPRESSED:
        return inflate_records(reader, body);
    case RECORD_COMPRESSED_2:
        return inflate_records(reader, glh_perf_take_part(&body, glh_perf_take(&body, 8)));
    default:
        return record->type >= RECORD_ATTR || read_kernel_record(reader, record);
    }
}

/* Leaves an unfinished record in `records`. Each is copied, since nothing keeps them aligned. */
static bool read_records(struct reader *reader, struct glh_perf_fields *records)
{
    g_autofree struct perf_event_header *record = g_malloc(UINT16_MAX);
    while (records->left >= sizeof *record) {
        memcpy(record, records->at, sizeof *record);
        size_t bytes = record->size;
        if (bytes < sizeof *record || record->type == 0)
            return damaged(reader, "a record has no size or no type");
        if (bytes > records->left)
            break;
        memcpy(record, glh_perf_skip(records, bytes, 1), bytes);
        if (!read_record(reader, record, records))
            return false;
    }
    return true;
}

static bool read_all_records(struct reader *reader, struct glh_perf_fields records)
{
    return read_records(reader, &records) &&
           (records.left + reader->inflated->len == 0 || truncated(reader, "its records"));
}

/* Follows an offset and a size. */
static struct glh_perf_fields take_section(const struct reader *reader,
                                           struct glh_perf_fields *fields)
{
    struct glh_perf_fields whole = reader->whole;
    glh_perf_skip(&whole, glh_perf_take(fields, 8), 1);
    uint64_t bytes = glh_perf_take(fields, 8);
    whole.overrun |= fields->overrun;
    return glh_perf_take_part(&whole, bytes);
}

static bool read_events(struct reader *reader, struct glh_perf_fields entries, uint64_t bytes_each)
{
    size_t id_bytes = 0;
    while (entries.left) {
        struct glh_perf_fields attr = glh_perf_take_part(&entries, bytes_each - SECTION_BYTES);
        struct glh_perf_fields ids = take_section(reader, &entries);
        id_bytes += ids.left;
        if (id_bytes > reader->whole.left || !glh_perf_add_event(reader->header, attr, ids))
            return damaged(reader, "an event is malformed");
    }
    return true;
}

/* The table of the features that are present follows the records. */
static bool read_features(struct reader *reader, struct glh_perf_fields present,
                          struct glh_perf_fields records)
{
    struct glh_perf_fields table = reader->whole;
    glh_perf_skip(&table, records.at + records.left - table.at, 1);
    for (unsigned feature = 0; feature < MIN(present.left * 8, FEATURES); feature++) {
        if (!(present.at[feature / 8] >> feature % 8 & 1))
            continue;
        if (feature == FEATURE_FOLDER)
            return glh_fail(reader->error, "it is part of a folder that `perf record --threads` "
                                           "wrote; join that with `perf inject -i FOLDER -o FILE`");
        if (!glh_perf_add_feature(reader->header, feature, take_section(reader, &table)))
            return truncated(reader, "its notes on the machine and the binaries");
    }
    return true;
}

static bool read_file(struct reader *reader, struct glh_perf_fields header)
{
    uint64_t event_bytes = glh_perf_take(&header, 8);
    struct glh_perf_fields events = take_section(reader, &header);
    struct glh_perf_fields records = take_section(reader, &header);
    glh_perf_skip(&header, SECTION_BYTES, 1);
    if (header.overrun || events.overrun)
        return truncated(reader, "its header and events");
    if (records.overrun)
        return truncated(reader, "its records");
    if (records.left == 0)
        return glh_fail(reader->error, "it is unfinished: perf is still running, or was killed; "
                                       "end perf with Ctrl-C or SIGTERM");
    return read_events(reader, events, event_bytes) && read_features(reader, header, records) &&
           read_all_records(reader, records);
}

static bool starts_with(struct glh_perf_fields fields, const char *magic)
{
    return fields.left >= strlen(magic) && memcmp(fields.at, magic, strlen(magic)) == 0;
}

static bool refuse_foreign(struct reader *reader)
{
    if (reader->whole.left == 0)
        return glh_fail(reader->error, "it is empty; record with `perf mem record`");
    if (starts_with(reader->whole, GLH_MAGIC))
        return glh_fail(reader->error, "it is a glheap recording already; use `glheap report`");
    if (starts_with(reader->whole, "2ELIFREP"))
        return glh_fail(reader->error, "it comes from a big-endian machine, and glheap reads only "
                                       "little-endian files");
    return glh_fail(reader->error,
                    "it is not a perf.data file; give the one that `perf mem record` "
                    "wrote, unpacked if it is in an archive");
}

static bool read_either_mode(struct reader *reader)
{
    if (!starts_with(reader->whole, "PERFILE2"))
        return refuse_foreign(reader);
    struct glh_perf_fields fields = reader->whole;
    glh_perf_take(&fields, 8);
    uint64_t header_bytes = glh_perf_take(&fields, 8);
    if (header_bytes == PIPE_HEADER_BYTES)
        return read_all_records(reader, fields);
    return read_file(reader, glh_perf_take_part(&fields, header_bytes - PIPE_HEADER_BYTES));
}

bool glh_perf_read(GBytes *perf_data, struct glh_perf_header *header, glh_perf_visitor *visit,
                   void *context, GError **error)
{
    g_autoptr(GByteArray) inflated = g_byte_array_new();
    struct reader reader = {
        .whole = {g_bytes_get_data(perf_data, NULL), g_bytes_get_size(perf_data)},
        .header = header,
        .order = glh_perf_order_new(visit, context),
        .zstd = ZSTD_createDCtx(),
        .inflated = inflated,
        .error = error};
    bool read = read_either_mode(&reader);
    glh_perf_order_finish(&reader.order);
    ZSTD_freeDCtx(reader.zstd);
    return read;
}
