/* What the sampler hands to its caller. */
#pragma once
#include <signal.h>
#include <stdbool.h>
#include <ucontext.h>

#include "format/settings.h"

/* glibc's own signal for setuid, which a program cannot block, catch or wait for through libc. */
enum { GLH_SIGNAL = 33 };

struct glh_raw_sample {
    uint64_t instruction;
    uint64_t address;
    uint64_t period;
    uint64_t data_source;
    uint32_t latency;
    uint8_t width;
    uint8_t source;   /* enum glh_source */
    uint8_t recovery; /* enum glh_recovery */
    uint8_t access;   /* enum glh_access */
};

/* What the process samples with. Written by glh_sampling_choose, and again by a signal that finds
 * a hardware source to give nothing, which then counts up `changes`. */
struct glh_sampling_status {
    enum glh_source source;
    uint32_t rate;
    uint32_t changes;
    char why_not[512]; /* why no better source is used, or why the one asked for is refused */
    char note[512];    /* anything else that the report should say, or empty */
};

struct glh_sample_sink {
    void (*sample)(void *context, const struct glh_raw_sample *sample);
    void (*lost)(void *context, uint64_t samples, uint64_t throttles);
    void *context;
};
