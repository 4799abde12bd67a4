#include "sim/count/simulator.h"

#include "format/perf_data_source.h"
#include "sim/model/memory.h"

enum { LEAST_PERIOD = 64, SAMPLES_PER_E_FOLDING = 4096, THREAD_SHIFT = 32, ACCESS_SHIFT = 62 };

const uint32_t glh_level_cycles[GLH_SIM_LEVELS] = {4, 14, 50, 250};

void glh_simulator_init(struct glh_simulator *simulator, const struct glh_geometry *geometry,
                        bool explain)
{
    simulator->geometry = *geometry;
    glh_hierarchy_init(&simulator->data, geometry, GLH_CACHE_L1);
    simulator->explainer = explain ? glh_explainer_new(&simulator->data) : NULL;
    simulator->accesses = (struct glh_counts)GLH_COUNTS_OF(struct glh_access_counts);
    simulator->instructions = (struct glh_counts)GLH_COUNTS_OF(struct glh_code_counts);
}

void glh_simulator_destroy(struct glh_simulator *simulator)
{
    if (simulator->explainer)
        glh_explainer_free(simulator->explainer);
    if (simulator->code) {
        glh_hierarchy_destroy(simulator->code);
        glh_sim_free(simulator->code, sizeof *simulator->code);
    }
    glh_hierarchy_destroy(&simulator->data);
    glh_counts_clear(&simulator->accesses);
    glh_counts_clear(&simulator->instructions);
}

static void write_latencies(struct glh_writer *writer, const struct glh_latencies *machine)
{
    static const char *const names[] = GLH_LATENCY_NAMES;
    union glh_latency_list list = {*machine};
    for (size_t i = 0; i < GLH_LATENCY_COUNT; i++) {
        char key[GLH_GEOMETRY_TEXT_BYTES];
        struct glh_text text = GLH_TEXT(key);
        glh_text_add(&text, GLH_META_TIMING_PREFIX);
        glh_text_add(&text, names[i]);
        glh_write_metadata(writer, key, NULL, list.values[i]);
    }
}

void glh_simulator_attach(struct glh_simulator *simulator, struct glh_writer *writer)
{
    static const char *const cycle_keys[] = GLH_META_CYCLES;
    simulator->sink = (struct glh_row_sink){writer};
    simulator->sampled_events = 0;
    char chars[GLH_GEOMETRY_TEXT_BYTES];
    struct glh_text text = GLH_TEXT(chars);
    glh_text_add_geometry(&text, &simulator->geometry);
    glh_write_metadata(writer, GLH_META_GEOMETRY, chars, 0);
    text = GLH_TEXT(chars);
    glh_text_add_shape(&text, GLH_CACHE_CODE, simulator->geometry.caches[GLH_CACHE_CODE]);
    glh_write_metadata(writer, GLH_META_CODE_GEOMETRY, chars, 0);
    for (size_t level = 0; level < GLH_SIM_LEVELS; level++)
        glh_write_metadata(writer, cycle_keys[level], NULL, glh_level_cycles[level]);
    if (simulator->timing)
        write_latencies(writer, simulator->timing->pipeline.delays.machine);
    simulator->sink.lost_rows = glh_write_metadata(writer, GLH_META_LOST_ROWS, NULL, 0);
}

struct glh_access_counts *glh_simulator_row(struct glh_simulator *simulator,
                                            const struct glh_accessor *accessor)
{
    uint64_t context = accessor->phase | (uint64_t)accessor->thread << THREAD_SHIFT |
                       (uint64_t)accessor->access << ACCESS_SHIFT;
    return glh_counts_at(&simulator->accesses,
                         (struct glh_row_key){accessor->place, accessor->object_id, context});
}

static struct glh_accessor accessor_of(struct glh_row_key key)
{
    return (struct glh_accessor){key.a, key.b, (uint32_t)key.c,
                                 (uint32_t)((key.c & ((1ULL << ACCESS_SHIFT) - 1)) >> THREAD_SHIFT),
                                 (uint8_t)(key.c >> ACCESS_SHIFT)};
}

struct glh_code_counts *glh_simulator_code_row(struct glh_simulator *simulator,
                                               glh_instruction_id place)
{
    return glh_counts_at(&simulator->instructions, (struct glh_row_key){place});
}

enum glh_sim_level glh_simulator_fetch(struct glh_simulator *simulator, uint64_t first,
                                       uint64_t last)
{
    struct glh_hierarchy *code = simulator->code;
    if (!code) {
        code = simulator->code = glh_sim_allocate(sizeof *code);
        glh_hierarchy_init(code, &simulator->geometry, GLH_CACHE_CODE);
    }
    return glh_hierarchy_access(code, first, last).level;
}

/* Seeded alike in each run, so that a simulation is repeatable. */
static uint64_t next_random(struct glh_simulator *simulator)
{
    simulator->random = simulator->random * 6364136223846793005ULL + 1442695040888963407ULL;
    return simulator->random >> 24;
}

uint64_t glh_simulator_next_sample(struct glh_simulator *simulator, uint64_t *period)
{
    *period = LEAST_PERIOD + simulator->sampled_events / SAMPLES_PER_E_FOLDING;
    simulator->sampled_events += *period;
    return 1 + next_random(simulator) % (2 * *period - 1);
}

void glh_simulator_write_sample(struct glh_simulator *simulator, struct glh_sample *sample,
                                const struct glh_access_counts *row, struct glh_outcome outcome)
{
    static const enum glh_level levels[] = {GLH_LEVEL_L1, GLH_LEVEL_L2, GLH_LEVEL_L3,
                                            GLH_LEVEL_DRAM};
    struct glh_accessor accessor = accessor_of(glh_counts_key(row));
    bool is_read = accessor.access & GLH_READ;
    sample->instruction = glh_instruction_address(accessor.place);
    sample->module = glh_module_id(glh_instruction_module(accessor.place));
    sample->target = glh_object_id_target(accessor.object_id);
    sample->phase = accessor.phase;
    sample->access = accessor.access;
    sample->data_source = glh_data_source_encode((struct glh_data_source){
        is_read, !is_read, levels[outcome.level], .tlb_miss = outcome.tlb_miss});
    sample->latency = glh_level_cycles[outcome.level];
    sample->cpu = GLH_NO_CPU;
    sample->source = GLH_SOURCE_SIM;
    glh_write_sample(simulator->sink.writer, sample, next_random(simulator) >> 8);
}

static void add_access_keys(struct glh_cells *row, struct glh_row_key key)
{
    struct glh_accessor accessor = accessor_of(key);
    glh_cells_add_object(row, accessor.object_id);
    glh_cells_add_instruction(row, accessor.place);
    glh_cells_add(row, accessor.phase);
    glh_cells_add(row, accessor.thread);
    glh_cells_add(row, accessor.access);
}

static void add_instruction_keys(struct glh_cells *row, struct glh_row_key key)
{
    glh_cells_add_instruction(row, key.a);
}

void glh_simulator_flush_accesses(struct glh_simulator *simulator)
{
    struct glh_table_form form = GLH_FORM(ACCESSES, add_access_keys);
    if (simulator->timing)
        form.columns = GLH_ACCESSES_COLUMNS " " GLH_TICKS_COLUMNS;
    glh_rows_flush(&simulator->sink, &form, &simulator->accesses);
    glh_counts_clear(&simulator->accesses);
}

void glh_simulator_flush(struct glh_simulator *simulator)
{
    glh_simulator_flush_accesses(simulator);
    glh_rows_flush(&simulator->sink,
                   &GLH_FORM(INSTRUCTIONS, add_instruction_keys, .has_dump = true),
                   &simulator->instructions);
    if (simulator->explainer)
        glh_explainer_flush(simulator->explainer, &simulator->sink);
}
