/* An open perf event of the calling thread, and the ring that the kernel writes its records to.
 * No descriptor is kept: the mapping alone keeps the event alive. */
#pragma once
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

struct glh_event {
    struct perf_event_attr attr;
    /* If `led`, an event that has to be counting in the same group. */
    struct perf_event_attr leader;
    bool led;
    bool stores; /* it counts stores only */
    bool silent; /* it sends no signal, so a timer must have the ring read */
};

/* Zeroed means closed. */
struct glh_ring {
    struct perf_event_mmap_page *page, *leader_page;
    uint32_t data_bytes;
};

struct glh_open_failure {
    int error; /* 0 for none */
    bool mapping;
};

struct glh_open_failure glh_ring_open(struct glh_ring *ring, const struct glh_event *event);
void glh_ring_close(struct glh_ring *ring);

/* Whether the event would open. It takes no sample. */
struct glh_open_failure glh_event_try(const struct glh_event *event);

/* Hands over, whole and in order, the records that were in the ring when it was called. */
typedef void glh_record_reader(void *context, const struct perf_event_header *record);
void glh_ring_drain(struct glh_ring *ring, glh_record_reader *read, void *context);
