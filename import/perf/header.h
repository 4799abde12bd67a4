/* What a perf.data says of its events and its machine. A file has this around its records, and a
 * pipe among them. */
#pragma once
#include <glib.h>

#include "format/perf_record.h"

struct glh_perf_header {
    GPtrArray *events;                     /* struct perf_event_attr */
    GHashTable *event_ids;                 /* guint64 to one of those */
    GHashTable *build_ids;                 /* a binary's path to GBytes */
    char *host, *architecture, *processor; /* each may be NULL */
};

void glh_perf_header_init(struct glh_perf_header *header);
void glh_perf_header_clear(struct glh_perf_header *header);

/* These return false if the fields are damaged. An attr may be shorter or longer than ours. */
bool glh_perf_add_event(struct glh_perf_header *header, struct glh_perf_fields attr,
                        struct glh_perf_fields ids);
bool glh_perf_add_feature(struct glh_perf_header *header, uint64_t feature,
                          struct glh_perf_fields fields);
bool glh_perf_add_build_id(struct glh_perf_header *header, uint16_t misc,
                           struct glh_perf_fields body);

/* The event that wrote one of the kernel's records, or NULL if there is none such. */
const struct perf_event_attr *glh_perf_event_of(const struct glh_perf_header *header,
                                                const struct perf_event_header *record);

/* When the kernel wrote a record, or 0. */
uint64_t glh_perf_time_of(const struct perf_event_attr *event,
                          const struct perf_event_header *record);

/* Takes the next `bytes` as fields of their own. */
struct glh_perf_fields glh_perf_take_part(struct glh_perf_fields *fields, uint64_t bytes);

/* A copy of the text that the fields start with. */
char *glh_perf_text(struct glh_perf_fields fields);
