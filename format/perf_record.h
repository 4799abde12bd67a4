/* The kernel's perf_event records, as a live ring and a perf.data file hold them. Needs no libc. */
#pragma once
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "format/recording.h"

/* PERF_FORMAT_LOST, which is newer than some kernel headers. */
enum { GLH_PERF_READ_LOST = 1 << 4 };

/* Reads fields in turn. Past the end it gives zeros and sets `overrun`. */
struct glh_perf_fields {
    const uint8_t *at;
    size_t left;
    bool overrun;
};

/* Returns where the skipped fields start. */
const uint8_t *glh_perf_skip(struct glh_perf_fields *fields, uint64_t count, size_t bytes_each);
uint64_t glh_perf_take(struct glh_perf_fields *fields, size_t bytes);

/* What follows a record's header, whose size has been checked. */
struct glh_perf_fields glh_perf_body(const struct perf_event_header *record);

struct glh_perf_sample {
    uint32_t pid, tid;
    uint32_t cpu; /* or GLH_NO_CPU */
    uint32_t latency;
    uint64_t time_ns;
    uint64_t instruction, address;
    uint64_t period;
    uint64_t data_source;
    struct glh_perf_fields callchain, user_registers, user_stack; /* each may be empty */
    bool in_user_mode;
    bool exact; /* `instruction` made the access, and is not one after it */
};

/* Decodes a PERF_RECORD_SAMPLE of the event that `attr` opened. False if it is too short. */
bool glh_perf_decode_sample(const struct perf_event_attr *attr,
                            const struct perf_event_header *record, struct glh_perf_sample *sample);

struct glh_perf_losses {
    uint64_t samples, throttles;
};

/* Adds what a record of any type says was lost. */
void glh_perf_count_losses(const struct perf_event_header *record, struct glh_perf_losses *losses);

/* Exact, unless the hardware gave no address or one of the kernel's. */
enum glh_recovery glh_perf_recovery(const struct glh_perf_sample *sample);

/* The enum glh_access bits that a data source stands for; 0 if it is no load and no store. */
uint8_t glh_perf_access(uint64_t data_source);
