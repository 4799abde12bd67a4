/* The cache model with its counts: all that `sim` and `replay` have in common. Needs no libc. */
#pragma once
#include "sim/count/explain.h"
#include "sim/count/timing.h"

/* Rows of GLH_TABLE_ACCESSES and GLH_TABLE_INSTRUCTIONS. */
struct glh_access_counts {
    uint64_t levels[GLH_SIM_LEVELS], tlb_misses;
    uint64_t ticks[GLH_SIM_LEVELS];     /* with --timing */
    struct glh_studied_object *studied; /* what `whatif` knows of its object; no column */
};

struct glh_code_counts {
    uint64_t executed, i1_misses, i3_misses, branches, taken, mispredicted;
    uint64_t indirect, indirect_mispredicted;
};

/* Who makes an access, to what. */
struct glh_accessor {
    glh_instruction_id place;
    glh_object_id object_id;
    uint32_t phase, thread;
    uint8_t access;
};

struct glh_simulator {
    struct glh_hierarchy data;
    struct glh_hierarchy *code;      /* made at the first fetch */
    struct glh_explainer *explainer; /* NULL unless it was asked for */
    struct glh_timing *timing;       /* likewise */
    struct glh_geometry geometry;
    struct glh_row_sink sink;
    struct glh_counts accesses, instructions;
    uint64_t random, sampled_events;
};

extern const uint32_t glh_level_cycles[GLH_SIM_LEVELS];

/* `simulator` is zeroed. */
void glh_simulator_init(struct glh_simulator *simulator, const struct glh_geometry *geometry,
                        bool explain);
void glh_simulator_destroy(struct glh_simulator *simulator);

/* Directs the tables to a recording, and describes the model there. */
void glh_simulator_attach(struct glh_simulator *simulator, struct glh_writer *writer);

/* Valid until the next glh_simulator_flush_accesses. */
struct glh_access_counts *glh_simulator_row(struct glh_simulator *simulator,
                                            const struct glh_accessor *accessor);

static inline void glh_simulator_miss_tlb(struct glh_simulator *simulator,
                                          struct glh_access_counts *row, uint64_t address)
{
    row->tlb_misses++;
    if (simulator->timing)
        glh_timing_note_page(simulator->timing, address);
}

/* Simulates an access, and counts it in its row. */
static inline struct glh_outcome glh_simulator_access(struct glh_simulator *simulator,
                                                      struct glh_access_counts *row, uint64_t first,
                                                      uint64_t last)
{
    struct glh_row_key key = glh_counts_key(row);
    struct glh_outcome outcome =
        simulator->explainer ? glh_explain_access(simulator->explainer, key.a, key.b, first, last)
                             : glh_hierarchy_access(&simulator->data, first, last);
    row->levels[outcome.level]++;
    if (outcome.tlb_miss)
        glh_simulator_miss_tlb(simulator, row, first);
    return outcome;
}

/* Simulates an access that is not to be counted, so that the caches are as they would be. */
static inline void glh_simulator_warm(struct glh_simulator *simulator, uint64_t first,
                                      uint64_t last)
{
    if (simulator->explainer)
        glh_explain_access(simulator->explainer, 0, 0, first, last);
    else
        glh_hierarchy_access(&simulator->data, first, last);
}

/* Valid for good. */
struct glh_code_counts *glh_simulator_code_row(struct glh_simulator *simulator,
                                               glh_instruction_id place);

/* Simulates the fetch of an instruction, and returns the level that served it. */
enum glh_sim_level glh_simulator_fetch(struct glh_simulator *simulator, uint64_t first,
                                       uint64_t last);

static inline void glh_count_fetch(struct glh_code_counts *counts, enum glh_sim_level level)
{
    counts->executed++;
    counts->i1_misses += level != GLH_SIM_L1;
    counts->i3_misses += level == GLH_SIM_DRAM;
}

/* Draws the number of events up to and including the next sample, and how many that stands for.
 * The gaps grow with the run, so the samples are few however long it is, and none is thrown away.
 */
uint64_t glh_simulator_next_sample(struct glh_simulator *simulator, uint64_t *period);

/* Fills in what follows from the access and its outcome, and writes the sample. */
void glh_simulator_write_sample(struct glh_simulator *simulator, struct glh_sample *sample,
                                const struct glh_access_counts *row, struct glh_outcome outcome);

/* Whether it is time to write the accesses out, to keep memory flat. */
static inline bool glh_simulator_holds_many_rows(const struct glh_simulator *simulator)
{
    return simulator->accesses.count > 1 << 19;
}

/* These write what has been counted since the last time: the accesses, or all tables. */
void glh_simulator_flush_accesses(struct glh_simulator *simulator);
void glh_simulator_flush(struct glh_simulator *simulator);
