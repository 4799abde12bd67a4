#include "format/perf_data_source.h"

/* The bits of perf_mem_data_src, spelled out because older kernel headers lack several. */
enum {
    OP_MASK = 0x1f,
    OP_NONE = 1,
    OP_LOAD = 2,
    OP_STORE = 4,
    FLAGS_SHIFT = 5,
    HITM_BIT = 23,
    LOCKED_BIT = 25,
    TLB_MISS_BIT = 28,
    NUMBER_SHIFT = 33,
    REMOTE_BIT = 37,
};

/* The older of the two level fields. */
enum {
    HIT = 2,
    MISS = 4,
    IN_L1 = 8,
    IN_LFB = 0x10,
    IN_L2 = 0x20,
    IN_L3 = 0x40,
    IN_LOCAL_RAM = 0x80,
    IN_REMOTE_RAM = 0x300,
    IN_REMOTE_CACHE = 0xc00,
    IN_DEVICE = 0x3000,
    ALL_FLAGS = 0x3fff,
};

/* The newer one, and the only one that knows remote memory from Skylake on. */
enum {
    NUMBER_L1 = 1,
    NUMBER_L2,
    NUMBER_L3,
    NUMBER_L4,
    NUMBER_L2_MISS_BUFFER,
    NUMBER_MEMORY_SIDE_CACHE,
    NUMBER_L0,
    NUMBER_UNCACHED,
    NUMBER_CXL,
    NUMBER_IO,
    NUMBER_ANY_CACHE,
    NUMBER_LFB,
    NUMBER_RAM,
    NUMBER_PERSISTENT,
    NUMBER_NONE,
};

static bool has_bit(uint64_t raw, int bit)
{
    return raw >> bit & 1;
}

static enum glh_level level_by_number(uint64_t raw)
{
    unsigned number = raw >> NUMBER_SHIFT & 15;
    if (number == 0 || number == NUMBER_NONE) /* IBS follows a store no further than L2 */
        return (raw & OP_MASK) == OP_STORE ? GLH_LEVEL_MISSED_L1 : GLH_LEVEL_UNKNOWN;
    if (has_bit(raw, REMOTE_BIT))
        return GLH_LEVEL_REMOTE;
    switch (number) {
    case NUMBER_L0:
    case NUMBER_L1:
        return GLH_LEVEL_L1;
    case NUMBER_LFB:
    case NUMBER_L2_MISS_BUFFER:
        return GLH_LEVEL_LFB;
    case NUMBER_L2:
        return GLH_LEVEL_L2;
    case NUMBER_L3:
    case NUMBER_ANY_CACHE:
        return GLH_LEVEL_L3;
    case NUMBER_RAM:
        return GLH_LEVEL_DRAM;
    default:
        return GLH_LEVEL_OTHER;
    }
}

/* A miss names the level that did not serve the access. Intel's "L3 miss" means "source unknown",
 * and such loads are far quicker than DRAM. */
static enum glh_level level_of_miss(uint64_t raw, unsigned flags)
{
    if (flags & IN_L1)
        return GLH_LEVEL_MISSED_L1;
    return flags & IN_L3 && has_bit(raw, HITM_BIT) ? GLH_LEVEL_REMOTE : GLH_LEVEL_UNKNOWN;
}

static enum glh_level level_of(uint64_t raw)
{
    unsigned flags = raw >> FLAGS_SHIFT & ALL_FLAGS;
    if ((flags & (HIT | MISS)) == MISS)
        return level_of_miss(raw, flags);
    if (flags & IN_REMOTE_RAM)
        return GLH_LEVEL_REMOTE;
    if (flags & IN_LOCAL_RAM)
        return GLH_LEVEL_DRAM;
    if (flags & IN_REMOTE_CACHE) /* before Zen 4, the local L3 has this flag too */
        return flags & IN_L3 && !has_bit(raw, REMOTE_BIT) ? GLH_LEVEL_L3 : GLH_LEVEL_REMOTE;
    if (flags & IN_DEVICE)
        return GLH_LEVEL_OTHER;
    for (enum glh_level level = GLH_LEVEL_L1; level <= GLH_LEVEL_L3; level++) {
        if (flags & IN_L1 << level)
            return level;
    }
    return level_by_number(raw);
}

struct glh_data_source glh_data_source_decode(uint64_t raw)
{
    bool load = raw & OP_LOAD, store = !load && raw & OP_STORE;
    return (struct glh_data_source){
        .load = load,
        .store = store,
        .level = load || store ? level_of(raw) : GLH_LEVEL_UNKNOWN,
        .hitm = has_bit(raw, HITM_BIT),
        .tlb_miss = has_bit(raw, TLB_MISS_BIT),
        .locked = has_bit(raw, LOCKED_BIT),
    };
}

static const struct {
    const char *key;
    uint64_t flags, number;
} levels[GLH_LEVEL_COUNT] = {
    [GLH_LEVEL_L1] = {"l1", HIT | IN_L1, NUMBER_L1},
    [GLH_LEVEL_LFB] = {"lfb", HIT | IN_LFB, NUMBER_LFB},
    [GLH_LEVEL_L2] = {"l2", HIT | IN_L2, NUMBER_L2},
    [GLH_LEVEL_L3] = {"l3", HIT | IN_L3, NUMBER_L3},
    [GLH_LEVEL_DRAM] = {"dram", HIT | IN_LOCAL_RAM, NUMBER_RAM},
    [GLH_LEVEL_REMOTE] = {"remote", HIT | IN_REMOTE_RAM, NUMBER_RAM},
    [GLH_LEVEL_OTHER] = {"other", HIT | IN_DEVICE, NUMBER_IO},
    [GLH_LEVEL_MISSED_L1] = {"missed_l1", MISS | IN_L1, NUMBER_NONE},
    [GLH_LEVEL_UNKNOWN] = {"unknown", MISS, NUMBER_NONE},
};

uint64_t glh_data_source_encode(struct glh_data_source source)
{
    uint64_t operation = source.load ? OP_LOAD : source.store ? OP_STORE : OP_NONE;
    return operation | levels[source.level].flags << FLAGS_SHIFT |
           levels[source.level].number << NUMBER_SHIFT | (uint64_t)source.hitm << HITM_BIT |
           (uint64_t)source.tlb_miss << TLB_MISS_BIT | (uint64_t)source.locked << LOCKED_BIT;
}

uint64_t glh_data_source_with_operation(uint64_t raw, bool store)
{
    if (raw & (OP_LOAD | OP_STORE)) /* a kernel may label stores as loads */
        return store ? (raw & ~(uint64_t)OP_MASK) | OP_STORE : raw;
    return glh_data_source_encode(
        (struct glh_data_source){.load = !store, .store = store, .level = GLH_LEVEL_UNKNOWN});
}

const char *glh_level_key(enum glh_level level)
{
    return levels[level].key;
}
