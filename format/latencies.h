/* What the timing model knows of a machine. glheap measures it and passes it to the tool. */
#pragma once
#include <stdint.h>

#include "format/tables.h"

enum { GLH_TICKS_PER_CYCLE = 10 };

/* How a loop uses its lines: each load waits for the one before, or none does, or it stores. */
enum glh_line_use { GLH_CHASES, GLH_READS, GLH_WRITES, GLH_LINE_USES };

/* In which order. Aliased lines lie a multiple of half a page apart, and so share sets of L1. */
enum glh_line_order { GLH_STREAMED, GLH_STRIDED, GLH_ALIASED, GLH_RANDOM_LINES, GLH_LINE_ORDERS };

/* In ticks, but for the last two. */
struct glh_latencies {
    /* For each line of such a loop over L2, L3 and DRAM. */
    uint64_t lines[GLH_LINE_USES][GLH_LINE_ORDERS][GLH_SIM_LEVELS - GLH_SIM_L2];
    uint64_t hit;            /* of L1 */
    uint64_t walk, walk_gap; /* of a TLB miss, and between two that overlap */
    uint64_t fault;          /* the first touch of a page */
    uint64_t l3_life;        /* until other work has pushed a line out of L3; 0 for never */
    uint64_t l3_kib;         /* as much as other work leaves; 0 for all */
    uint64_t mhz;
};

/* From an address to its data. */
static inline uint64_t glh_latency_of(const struct glh_latencies *machine, enum glh_sim_level level)
{
    return level == GLH_SIM_L1 ? machine->hit
                               : machine->lines[GLH_CHASES][GLH_RANDOM_LINES][level - GLH_SIM_L2];
}

enum { GLH_LATENCY_COUNT = sizeof(struct glh_latencies) / sizeof(uint64_t) };

/* With --timing, GLH_TABLE_ACCESSES has these too: how long the accesses that each level served
 * held up retirement. The time of other instructions is in the first, in rows with no target. */
#define GLH_TICKS_COLUMNS "l1_ticks l2_ticks l3_ticks dram_ticks"

/* A recording has each as the number GLH_META_TIMING_PREFIX NAME. */
#define GLH_META_TIMING_PREFIX "sim.timing."
#define GLH_BY_LEVEL(name) name ".l2", name ".l3", name ".dram"
#define GLH_BY_ORDER(use)                                                                          \
    GLH_BY_LEVEL(use ".streamed"), GLH_BY_LEVEL(use ".strided"), GLH_BY_LEVEL(use ".aliased"),     \
        GLH_BY_LEVEL(use ".random")
#define GLH_LATENCY_NAMES                                                                          \
    {                                                                                              \
        GLH_BY_ORDER("chase"), GLH_BY_ORDER("read"), GLH_BY_ORDER("write"), "hit", "walk",         \
            "walk_gap", "fault", "l3_life", "l3_kib", "mhz"                                        \
    }

union glh_latency_list {
    struct glh_latencies named;
    uint64_t values[GLH_LATENCY_COUNT];
};
