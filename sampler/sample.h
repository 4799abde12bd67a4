/* What the sampler hands to its caller. */
#pragma once
#include <signal.h>
#include <stdbool.h>
#include <ucontext.h>

#include "format/settings.h"

/* glibc's own signal for setuid, which a program cannot block, catch or wait for through libc. */
enum { GLH_SIGNAL = 33 };

/* The top of a thread's stack, as the kernel copied it with a sample. */
struct glh_stack_copy {
    uint64_t start, bytes;
    const uint8_t *content;
};

/* False unless the copy holds all of the bytes, which are at most 8. */
static inline bool glh_stack_copy_read(const struct glh_stack_copy *copy, uint64_t address,
                                       unsigned bytes, uint64_t *value)
{
    *value = 0;
    if (copy->bytes < bytes || address - copy->start > copy->bytes - bytes)
        return false;
    __builtin_memcpy(value, copy->content + (address - copy->start), bytes);
    return true;
}

struct glh_raw_sample {
    uint64_t instruction;
    uint64_t address;
    uint64_t period;
    uint64_t data_source;
    uint64_t time_ns; /* of CLOCK_MONOTONIC; 0 for now */
    const ucontext_t *registers;
    const struct glh_stack_copy *stack; /* NULL if the thread is still where it was sampled */
    uint32_t latency;
    uint32_t tid;
    uint16_t cpu;
    uint16_t cpu_node, page_node; /* as in struct glh_sample */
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
    const char *why_no_nodes; /* why pages' NUMA nodes are not known, if there are several */
};

struct glh_sample_sink {
    void (*sample)(void *context, const struct glh_raw_sample *sample);
    void (*lost)(void *context, uint64_t samples, uint64_t throttles);
    void *context;
};
