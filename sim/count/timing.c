#include "sim/count/timing.h"

#include "sim/model/memory.h"

enum { PAGES_PER_ROW = 64 };

struct glh_timing *glh_timing_new(const struct glh_latencies *machine, struct glh_hierarchy *caches)
{
    struct glh_timing *timing = glh_sim_allocate(sizeof *timing);
    glh_delays_init(&timing->pipeline.delays, machine, caches);
    timing->l3 = &caches->l3;
    if (machine->l3_life)
        caches->l3.used_at =
            glh_sim_allocate(caches->l3.layout.sets * caches->l3.layout.ways * sizeof(uint32_t));
    timing->pages.words = 1;
    return timing;
}

void glh_timing_note_page(struct glh_timing *timing, uint64_t address)
{
    if (!timing->pipeline.delays.machine->fault)
        return;
    uint64_t page = address >> timing->pipeline.delays.caches->tlb.layout.line_shift;
    uint64_t *row = glh_counts_at(&timing->pages, (struct glh_row_key){page / PAGES_PER_ROW});
    uint64_t bit = 1ULL << page % PAGES_PER_ROW;
    if (*row & bit)
        return;
    *row |= bit;
    glh_delays_note_fault(&timing->pipeline.delays, address);
    timing->faults++;
}

struct glh_other_time glh_timing_run(struct glh_timing *timing, const struct glh_code_path *path,
                                     uint64_t wrong_guesses, uint64_t weight)
{
    while (timing->count < path->access_count)
        glh_timing_add(timing, 0, (struct glh_outcome){0});
    timing->count = 0;
    struct glh_pipeline *pipeline = &timing->pipeline;
    uint64_t start = pipeline->retired;
    struct glh_other_time other = glh_pipeline_run(pipeline, path, timing->accesses, wrong_guesses);
    timing->ticks += (pipeline->retired - start) * weight;
    timing->l3->now =
        (uint32_t)((timing->ticks + timing->faults * pipeline->delays.machine->fault) /
                   GLH_IDLE_TICKS);
    return other;
}
