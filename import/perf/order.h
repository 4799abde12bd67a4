/* Puts the kernel's records in the order of time. perf writes each CPU's in turn, so that a sample
 * can come before the mapping that it falls in. */
#pragma once
#include <glib.h>

#include "format/perf_record.h"

typedef void glh_perf_visitor(void *context, const struct perf_event_attr *event,
                              const struct perf_event_header *record);

struct glh_perf_order {
    glh_perf_visitor *visit;
    void *context;
    GArray *waiting;
    size_t waiting_bytes;
    uint64_t latest_ns, settled_ns;
};

struct glh_perf_order glh_perf_order_new(glh_perf_visitor *visit, void *context);

/* Copies the record. */
void glh_perf_order_add(struct glh_perf_order *order, const struct perf_event_attr *event,
                        const struct perf_event_header *record);

/* perf has emptied each CPU's ring once more. */
void glh_perf_order_end_round(struct glh_perf_order *order);

/* Visits the remaining records, and frees the rest. */
void glh_perf_order_finish(struct glh_perf_order *order);
