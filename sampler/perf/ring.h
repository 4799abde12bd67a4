/* An open perf event of one thread, and the ring that the kernel writes its records to.
 *
 * No descriptor is kept: the mapping alone keeps the event alive. Nor does the event send a signal,
 * which could interrupt a system call, and which becomes a fatal SIGIO when it cannot be queued. */
#pragma once
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/* With its copy of the stack, a record fits in GLH_RECORD_BYTES. */
enum { GLH_STACK_COPY_BYTES = 1760, GLH_RECORD_BYTES = 2048 };

struct glh_perf_event {
    const struct glh_perf_source *source;
    struct perf_event_attr attr;
    /* If `has_leader`, an event that has to be counting in the same group. */
    struct perf_event_attr leader;
    bool has_leader;
    bool stores;         /* it counts stores only */
    uint32_t ring_bytes; /* a power of two; fewer are taken when locked memory is short */
};

/* Zeroed at first. `page` is then set once and stays readable, so that other threads need no lock
 * to look at it: a closed ring is one of zeros. */
struct glh_ring {
    struct perf_event_mmap_page *page, *leader_page;
    uint32_t data_bytes; /* 0 if it is closed */
};

struct glh_open_failure {
    int error; /* 0 for none */
    bool mapping;
};

/* Takes descriptors for a moment. A ring must always be opened with the same event. */
struct glh_open_failure glh_ring_open(struct glh_ring *ring, const struct glh_perf_event *event,
                                      int tid);
void glh_ring_close(struct glh_ring *ring);

/* A forked child inherits no ring. */
void glh_rings_after_fork(void);

/* Whether the event would open. It takes no sample. */
struct glh_open_failure glh_event_try(const struct glh_perf_event *event);

/* Hands over, whole and in order, the records that were in the ring when it was called. */
typedef void glh_record_reader(void *context, const struct perf_event_header *record);
void glh_ring_drain(struct glh_ring *ring, glh_record_reader *read, void *context);
