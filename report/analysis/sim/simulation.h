/* What simulations know beyond the cost of objects and lines: counts by instruction, the causes of
 * misses, and calls. It is built for a profile, whose objects and symbolizer it borrows. */
#pragma once
#include "format/latencies.h"
#include "report/symbols/symbols.h"

struct glh_group;
struct glh_object;

/* Reads and writes are by the level that served them; a modify is a read. */
struct glh_events {
    uint64_t reads[GLH_SIM_LEVELS], writes[GLH_SIM_LEVELS];
    uint64_t tlb_misses;
    uint64_t cycles; /* modelled, of the reads and writes */
    uint64_t executed, i1_misses, i3_misses, branches, taken; /* if has_instructions */
    uint64_t mispredicted, indirect, indirect_mispredicted;   /* if has_predictions */
};

static inline uint64_t glh_sum_from(const uint64_t levels[GLH_SIM_LEVELS], size_t first)
{
    uint64_t sum = 0;
    for (size_t level = first; level < GLH_SIM_LEVELS; level++)
        sum += levels[level];
    return sum;
}

/* The reads and writes that got as far as a level; for L1, all of them. */
static inline uint64_t glh_events_reaching(const struct glh_events *events, size_t level)
{
    return glh_sum_from(events->reads, level) + glh_sum_from(events->writes, level);
}

void glh_events_add(struct glh_events *sum, const struct glh_events *more);

/* One instruction's own events. */
struct glh_sim_code {
    const struct glh_location *location; /* innermost, so maybe of an inlined function */
    struct glh_events events;
    glh_binary *binary; /* or NULL */
};

struct glh_sim_thread {
    const struct glh_group *group;
    struct glh_events events; /* those of instructions alone */
};

struct glh_sim_call {
    const struct glh_location *site;
    const struct glh_location *callee; /* its first instruction */
    uint64_t calls;
    struct glh_events inclusive;
    uint64_t outermost_executed, outermost_cycles; /* without counting recursion twice */
};

/* Inlined code counts for the function that it lies in. */
struct glh_sim_function {
    const struct glh_location *location; /* outermost, of one of its instructions */
    uint64_t calls;
    struct glh_events own;
    uint64_t inclusive_executed, inclusive_cycles;
};

/* Misses of each level; the index GLH_SIM_DRAM is not used. */
struct glh_causes {
    uint64_t cold[GLH_SIM_DRAM], capacity[GLH_SIM_DRAM], conflict[GLH_SIM_DRAM];
};

static inline uint64_t glh_misses_at(const struct glh_causes *causes, size_t level)
{
    return causes->cold[level] + causes->capacity[level] + causes->conflict[level];
}

struct glh_sim_cause {
    const struct glh_object *object;
    const struct glh_location *location;
    struct glh_causes causes;
};

struct glh_sim_object {
    const struct glh_object *object;
    struct glh_causes causes;
    uint64_t fetched_bytes, used_bytes; /* of the lines that it brought into L1 */
};

struct glh_sim_eviction {
    const struct glh_object *victim, *by;
    uint64_t level, lines;
};

struct glh_sim_set {
    const struct glh_object *object;
    uint64_t level, set, misses;
};

struct glh_sim_interval {
    uint64_t levels[GLH_SIM_LEVELS]; /* accesses, by what served them */
};

struct glh_sim_operations {
    const char *type; /* interned: "I8", "F64", "V256" */
    uint64_t loads, stores, arithmetic;
};

struct glh_sim_cache {
    uint64_t bytes, ways, line_bytes, sets; /* for the TLB, a line is a page */
};

typedef struct glh_simulation {
    const char *geometry;      /* GLH_META_GEOMETRY, interned; "" if it is absent */
    const char *code_geometry; /* the same for GLH_META_CODE_GEOMETRY */
    struct glh_sim_cache caches[GLH_SIM_DRAM], tlb, code_cache; /* 0 where unknown */
    uint64_t cycles[GLH_SIM_LEVELS];
    union glh_latency_list machine; /* all 0 without --timing */
    const char *trace_format;       /* NULL unless it is a replay */
    bool has_instructions, has_calls, has_predictions, is_explained;

    struct glh_events total;
    GPtrArray *code; /* struct glh_sim_code, most cycles first */

    /* By level and set. Without --explain they are L1's alone, estimated from the samples. */
    GPtrArray *sets; /* struct glh_sim_set */

    /* Empty without --explain. All but the timeline have the largest first. */
    GPtrArray *objects;   /* struct glh_sim_object */
    GPtrArray *causes;    /* struct glh_sim_cause, for each object and instruction */
    GPtrArray *evictions; /* struct glh_sim_eviction */
    GArray *timeline;     /* struct glh_sim_interval, of the process with the most accesses */

    /* Empty without --calls; the costliest first. */
    GPtrArray *lines; /* struct glh_sim_code, by source line, or by function where there is none */
    GPtrArray *calls; /* struct glh_sim_call */
    GPtrArray *functions;  /* struct glh_sim_function */
    GPtrArray *threads;    /* struct glh_sim_thread */
    GPtrArray *operations; /* struct glh_sim_operations, in the order of the recording */

    struct glh_sim_indexes *indexes; /* private */
} glh_simulation;

glh_simulation *glh_simulation_new(void);
void glh_simulation_free(glh_simulation *simulation);

/* How a profile names what one recording's tables refer to. */
struct glh_sim_naming {
    void *data;
    /* A stack stands for several locals. Returns the object with this number, or NULL past the
     * last, and cuts `count` to its part. `levels` has a bit for each that served those accesses.
     */
    const struct glh_object *(*object)(void *data, enum glh_target target, uint32_t owner,
                                       int64_t offset, unsigned number, unsigned levels,
                                       uint64_t *count);
    const struct glh_group *(*thread)(void *data, uint32_t tid);
    glh_symbols *symbols;
};

/* Adds a recording whose source is sim. With a `phase`, `code` and `total` hold only its accesses,
 * and the explanation is left out; so are instructions and calls, unless the phase is a dump. */
void glh_simulation_add(glh_simulation *simulation, const glh_recording *recording,
                        const struct glh_sim_naming *naming, const char *phase);

/* Sorts, and works out the functions. Call it once, after the last recording. */
void glh_simulation_finish(glh_simulation *simulation);

/* The larger of the shares of cycles and of instructions: by either alone, costly code can hide. */
double glh_simulation_share(const glh_simulation *simulation, uint64_t cycles, uint64_t executed);

/* NULL if the object never missed, or without --explain. */
const struct glh_sim_object *glh_simulation_object(const glh_simulation *simulation,
                                                   const struct glh_object *object);
