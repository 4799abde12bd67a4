#include "import/perf/header.h"

enum { FEATURE_BUILD_IDS = 2, FEATURE_HOST = 3, FEATURE_ARCHITECTURE = 6, FEATURE_PROCESSOR = 9 };
enum { MISC_BUILD_ID_HAS_SIZE = 1 << 15, BUILD_ID_BYTES = 20 };

void glh_perf_header_init(struct glh_perf_header *header)
{
    *header = (struct glh_perf_header){
        .events = g_ptr_array_new_with_free_func(g_free),
        .event_ids = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        .build_ids =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref)};
}

void glh_perf_header_clear(struct glh_perf_header *header)
{
    g_ptr_array_unref(header->events);
    g_hash_table_unref(header->event_ids);
    g_hash_table_unref(header->build_ids);
    g_free(header->host);
    g_free(header->architecture);
    g_free(header->processor);
}

struct glh_perf_fields glh_perf_take_part(struct glh_perf_fields *fields, uint64_t bytes)
{
    const uint8_t *start = glh_perf_skip(fields, bytes, 1);
    return (struct glh_perf_fields){start, fields->overrun ? 0 : bytes, fields->overrun};
}

char *glh_perf_text(struct glh_perf_fields fields)
{
    const char *text = (const char *)fields.at;
    return g_strndup(text, strnlen(text, fields.left));
}

bool glh_perf_add_event(struct glh_perf_header *header, struct glh_perf_fields attr,
                        struct glh_perf_fields ids)
{
    if (attr.left < PERF_ATTR_SIZE_VER0 || ids.overrun)
        return false;
    struct perf_event_attr *event = g_new0(struct perf_event_attr, 1);
    memcpy(event, attr.at, MIN(attr.left, sizeof *event));
    g_ptr_array_add(header->events, event);
    while (ids.left) {
        guint64 id = glh_perf_take(&ids, sizeof id);
        g_hash_table_insert(header->event_ids, g_memdup2(&id, sizeof id), event);
    }
    return !ids.overrun;
}

bool glh_perf_add_build_id(struct glh_perf_header *header, uint16_t misc,
                           struct glh_perf_fields body)
{
    glh_perf_take(&body, sizeof(pid_t));
    const uint8_t *id = glh_perf_skip(&body, BUILD_ID_BYTES, 1);
    uint8_t size = (uint8_t)glh_perf_take(&body, 4);
    size_t bytes = misc & MISC_BUILD_ID_HAS_SIZE ? MIN(size, BUILD_ID_BYTES) : BUILD_ID_BYTES;
    if (!body.overrun)
        g_hash_table_insert(header->build_ids, glh_perf_text(body), g_bytes_new(id, bytes));
    return !body.overrun;
}

static bool add_build_ids(struct glh_perf_header *header, struct glh_perf_fields list)
{
    while (list.left) {
        glh_perf_take(&list, 4);
        uint16_t misc = glh_perf_take(&list, 2);
        uint64_t bytes = glh_perf_take(&list, 2) - sizeof(struct perf_event_header);
        if (!glh_perf_add_build_id(header, misc, glh_perf_take_part(&list, bytes)))
            return false;
    }
    return true;
}

static bool set_text(char **text, struct glh_perf_fields fields)
{
    g_free(*text);
    *text = glh_perf_text(glh_perf_take_part(&fields, glh_perf_take(&fields, 4)));
    return !fields.overrun;
}

bool glh_perf_add_feature(struct glh_perf_header *header, uint64_t feature,
                          struct glh_perf_fields fields)
{
    switch (feature) {
    case FEATURE_BUILD_IDS:
        return !fields.overrun && add_build_ids(header, fields);
    case FEATURE_HOST:
        return set_text(&header->host, fields);
    case FEATURE_ARCHITECTURE:
        return set_text(&header->architecture, fields);
    case FEATURE_PROCESSOR:
        return set_text(&header->processor, fields);
    default:
        return !fields.overrun;
    }
}

/* A field of a sample, which follows those in `before`; or of the trailer that other records have,
 * which those in `after` follow. 0 if it is absent. */
static uint64_t find_field(const struct perf_event_attr *event,
                           const struct perf_event_header *record, uint64_t field, uint64_t before,
                           uint64_t after)
{
    struct glh_perf_fields fields = glh_perf_body(record);
    if (!(event->sample_type & field))
        return 0;
    if (record->type == PERF_RECORD_SAMPLE)
        glh_perf_skip(&fields, __builtin_popcountll(event->sample_type & before), 8);
    else if (event->sample_id_all)
        glh_perf_skip(&fields,
                      fields.left - 8 * (__builtin_popcountll(event->sample_type & after) + 1), 1);
    else
        return 0;
    return glh_perf_take(&fields, 8);
}

enum {
    BEFORE_TIME = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID,
    BEFORE_ID = BEFORE_TIME | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR,
    AFTER_ID = PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER,
    AFTER_TIME = AFTER_ID | PERF_SAMPLE_ID,
};

/* perf sees to it that all the events of a file have their ids in the same place. The records that
 * it makes up itself have the id 0, and are laid out as the first event's. */
const struct perf_event_attr *glh_perf_event_of(const struct glh_perf_header *header,
                                                const struct perf_event_header *record)
{
    if (header->events->len == 0)
        return NULL;
    const struct perf_event_attr *first = header->events->pdata[0];
    guint64 id = find_field(first, record, PERF_SAMPLE_IDENTIFIER, 0, 0)
                     ?: find_field(first, record, PERF_SAMPLE_ID, BEFORE_ID, AFTER_ID);
    if (header->events->len == 1 || id == 0)
        return first;
    const struct perf_event_attr *event = g_hash_table_lookup(header->event_ids, &id);
    return event || record->type == PERF_RECORD_SAMPLE ? event : first;
}

uint64_t glh_perf_time_of(const struct perf_event_attr *event,
                          const struct perf_event_header *record)
{
    return find_field(event, record, PERF_SAMPLE_TIME, BEFORE_TIME, AFTER_TIME);
}
