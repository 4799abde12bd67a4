/* The meaning of the kernel's perf_mem_data_src, which a sample stores raw. Needs no libc. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* What served an access. A partition: each load and each store has exactly one. */
enum glh_level {
    GLH_LEVEL_L1,
    GLH_LEVEL_LFB, /* a miss whose line was already on its way, from any level */
    GLH_LEVEL_L2,
    GLH_LEVEL_L3,
    GLH_LEVEL_DRAM,
    GLH_LEVEL_REMOTE,    /* the memory or a cache of another socket, node or core complex */
    GLH_LEVEL_OTHER,     /* I/O, uncached, persistent or CXL memory, or a memory-side cache */
    GLH_LEVEL_MISSED_L1, /* and the hardware says no more, as is usual for stores */
    GLH_LEVEL_UNKNOWN,
    GLH_LEVEL_COUNT
};

struct glh_data_source {
    bool load, store; /* neither: not a memory operation. Never both */
    enum glh_level level;
    bool hitm;     /* the line was modified in another core's cache */
    bool tlb_miss; /* in every level of the TLB */
    bool locked;
};

struct glh_data_source glh_data_source_decode(uint64_t raw);

/* A value that decodes to `source`. */
uint64_t glh_data_source_encode(struct glh_data_source source);

/* `raw` as a load or a store, for a sample of an event that counts nothing else. */
uint64_t glh_data_source_with_operation(uint64_t raw, bool store);

/* The level's member name in JSON: "l1", "lfb", "l2", "l3", "dram", "remote", "other",
 * "missed_l1" or "unknown". */
const char *glh_level_key(enum glh_level level);
