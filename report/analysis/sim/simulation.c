#include "report/analysis/sim/simulation.h"

#include "format/geometry.h"
#include "report/analysis/sim/private.h"

static guint hash_key(const void *key)
{
    const struct glh_sim_key *words = key;
    return (guint)(((words->a * 31 + words->b) * 1000003 + words->c) * 0x9e3779b97f4a7c15ULL >> 32);
}

static gboolean are_equal_keys(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct glh_sim_key)) == 0;
}

glh_simulation *glh_simulation_new(void)
{
    glh_simulation *simulation = g_new0(glh_simulation, 1);
    simulation->geometry = simulation->code_geometry = "";
    GPtrArray **lists[] = {&simulation->code,      &simulation->sets,       &simulation->objects,
                           &simulation->causes,    &simulation->evictions,  &simulation->calls,
                           &simulation->functions, &simulation->operations, &simulation->lines,
                           &simulation->threads};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        *lists[i] = g_ptr_array_new_with_free_func(g_free);
    simulation->timeline = g_array_new(false, true, sizeof(struct glh_sim_interval));
    simulation->indexes = g_new0(struct glh_sim_indexes, 1);
    simulation->indexes->items = g_hash_table_new_full(hash_key, are_equal_keys, g_free, NULL);
    return simulation;
}

void glh_simulation_free(glh_simulation *simulation)
{
    GPtrArray *lists[] = {simulation->code,      simulation->sets,       simulation->objects,
                          simulation->causes,    simulation->evictions,  simulation->calls,
                          simulation->functions, simulation->operations, simulation->lines,
                          simulation->threads};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    g_array_unref(simulation->timeline);
    g_hash_table_unref(simulation->indexes->items);
    g_free(simulation->indexes);
    g_free(simulation);
}

void *glh_sim_item(glh_simulation *simulation, GPtrArray *list, size_t bytes, uintptr_t first,
                   uintptr_t second)
{
    struct glh_sim_key key = {(uintptr_t)list, first, second};
    void *item = g_hash_table_lookup(simulation->indexes->items, &key);
    if (!item) {
        item = g_malloc0(bytes);
        g_ptr_array_add(list, item);
        g_hash_table_insert(simulation->indexes->items, g_memdup2(&key, sizeof key), item);
    }
    return item;
}

const struct glh_sim_object *glh_simulation_object(const glh_simulation *simulation,
                                                   const struct glh_object *object)
{
    struct glh_sim_key key = {(uintptr_t)simulation->objects, (uintptr_t)object};
    return g_hash_table_lookup(simulation->indexes->items, &key);
}

void glh_sim_read(const struct glh_sim_source *source, const char *name, const char *columns,
                  void (*add)(const struct glh_sim_source *source, const uint64_t *cells))
{
    const struct glh_count_table *table = glh_recording_table(source->recording, name);
    if (!table)
        return;
    g_auto(GStrv) wanted = g_strsplit(columns, " ", -1);
    guint count = g_strv_length(wanted);
    g_autofree int *indexes = g_new(int, count);
    g_autofree uint64_t *cells = g_new0(uint64_t, count);
    for (guint i = 0; i < count; i++)
        indexes[i] = glh_table_column(table, wanted[i]);
    for (size_t row = 0; row < table->row_count; row++) {
        for (guint i = 0; i < count; i++)
            cells[i] = glh_table_cell(table, row, indexes[i]);
        add(source, cells);
    }
}

const struct glh_object *glh_sim_object_in(const struct glh_sim_source *source,
                                           const uint64_t *cells, unsigned number, unsigned levels,
                                           uint64_t *count)
{
    enum glh_target target = MIN(cells[0], GLH_TARGET_UNKNOWN);
    return source->naming->object(source->naming->data, target, (uint32_t)cells[1],
                                  (int64_t)cells[2], number, levels, count);
}

const struct glh_location *glh_sim_location_in(const struct glh_sim_source *source,
                                               const uint64_t *cells)
{
    return glh_symbols_code(source->naming->symbols, (uint32_t)cells[0], cells[1]);
}

void glh_events_add(struct glh_events *sum, const struct glh_events *more)
{
    for (size_t level = 0; level < GLH_SIM_LEVELS; level++) {
        sum->reads[level] += more->reads[level];
        sum->writes[level] += more->writes[level];
    }
    sum->tlb_misses += more->tlb_misses;
    sum->cycles += more->cycles;
    sum->executed += more->executed;
    sum->i1_misses += more->i1_misses;
    sum->i3_misses += more->i3_misses;
    sum->branches += more->branches;
    sum->taken += more->taken;
    sum->mispredicted += more->mispredicted;
    sum->indirect += more->indirect;
    sum->indirect_mispredicted += more->indirect_mispredicted;
}

void glh_sim_add_cycles(const glh_simulation *simulation, struct glh_events *events)
{
    for (size_t level = 0; level < GLH_SIM_LEVELS; level++)
        events->cycles +=
            (events->reads[level] + events->writes[level]) * simulation->cycles[level];
}

void glh_sim_add_code(const struct glh_sim_source *source, const uint64_t *cells,
                      const struct glh_events *events)
{
    glh_simulation *simulation = source->simulation;
    const struct glh_location *location = glh_sim_location_in(source, cells);
    struct glh_sim_code *code = GLH_SIM_ITEM(simulation, code, struct glh_sim_code, location, 0);
    code->location = location;
    code->binary = glh_symbols_binary(source->naming->symbols, (uint32_t)cells[0]);
    glh_events_add(&code->events, events);
    glh_events_add(&simulation->total, events);
}

bool glh_sim_is_in_phase(const struct glh_sim_source *source, uint64_t phase)
{
    return !source->phase ||
           g_strcmp0(glh_recording_string(source->recording, (uint32_t)phase), source->phase) == 0;
}

double glh_simulation_share(const glh_simulation *simulation, uint64_t cycles, uint64_t executed)
{
    return MAX((double)cycles / (double)MAX(simulation->total.cycles, 1),
               (double)executed / (double)MAX(simulation->total.executed, 1));
}

#define ACCESS_COLUMNS "module instruction phase access tlb_misses l1 l2 l3 dram " GLH_TICKS_COLUMNS

static void add_accesses(const struct glh_sim_source *source, const uint64_t *cells)
{
    if (!glh_sim_is_in_phase(source, cells[2]))
        return;
    struct glh_events events = {.tlb_misses = cells[4]};
    memcpy(cells[3] & GLH_READ ? events.reads : events.writes, cells + 5, sizeof events.reads);
    if (source->simulation->machine.named.mhz)
        for (const uint64_t *ticks = cells + 9; ticks < cells + 9 + GLH_SIM_LEVELS; ticks++)
            events.cycles += (*ticks + GLH_TICKS_PER_CYCLE / 2) / GLH_TICKS_PER_CYCLE;
    else
        glh_sim_add_cycles(source->simulation, &events);
    glh_sim_add_code(source, cells, &events);
}

static struct glh_sim_cache cache_from(enum glh_cache_name cache, const char *text)
{
    struct glh_shape shape;
    if (!text || glh_shape_parse(cache, text, &shape))
        return (struct glh_sim_cache){0};
    return (struct glh_sim_cache){shape.bytes, shape.ways, shape.line_bytes, glh_shape_sets(shape)};
}

static void read_model(glh_simulation *simulation, const glh_recording *recording)
{
    const char *geometry = glh_recording_text(recording, GLH_META_GEOMETRY);
    const char *code = glh_recording_text(recording, GLH_META_CODE_GEOMETRY);
    if (!geometry)
        return;
    simulation->geometry = g_intern_string(geometry);
    simulation->code_geometry = g_intern_string(code ? code : "");
    simulation->code_cache = cache_from(GLH_CACHE_CODE, code);
    simulation->has_predictions |= glh_recording_number(recording, GLH_META_BRANCHES) != 0;
    simulation->trace_format =
        g_intern_string(glh_recording_text(recording, GLH_META_TRACE_FORMAT));
    g_auto(GStrv) shapes = g_strsplit(geometry, " ", -1);
    for (enum glh_cache_name cache = 0; cache <= GLH_CACHE_TLB && shapes[cache]; cache++)
        *(cache == GLH_CACHE_TLB ? &simulation->tlb : &simulation->caches[cache]) =
            cache_from(cache, shapes[cache]);
    static const char *const cycle_keys[] = GLH_META_CYCLES;
    for (size_t level = 0; level < GLH_SIM_LEVELS; level++)
        simulation->cycles[level] = glh_recording_number(recording, cycle_keys[level]);
    static const char *const names[] = GLH_LATENCY_NAMES;
    for (size_t i = 0; i < GLH_LATENCY_COUNT; i++) {
        g_autofree char *key = g_strconcat(GLH_META_TIMING_PREFIX, names[i], NULL);
        simulation->machine.values[i] = glh_recording_number(recording, key);
    }
    for (size_t level = 0; simulation->machine.named.mhz && level < GLH_SIM_LEVELS; level++)
        simulation->cycles[level] =
            glh_latency_of(&simulation->machine.named, level) / GLH_TICKS_PER_CYCLE;
}

void glh_simulation_add(glh_simulation *simulation, const glh_recording *recording,
                        const struct glh_sim_naming *naming, const char *phase)
{
    struct glh_sim_source source = {simulation, recording, naming, phase};
    read_model(simulation, recording);
    glh_sim_read(&source, GLH_TABLE_ACCESSES, ACCESS_COLUMNS, add_accesses);
    if (!phase)
        glh_sim_add_explanation(&source);
    glh_sim_add_calls(&source);
}

static int by_cycles(const void *left, const void *right)
{
    const struct glh_sim_code *a = *(void *const *)left, *b = *(void *const *)right;
    return glh_sim_larger_first(a->events.cycles, b->events.cycles);
}

void glh_simulation_finish(glh_simulation *simulation)
{
    g_ptr_array_sort(simulation->code, by_cycles);
    glh_sim_finish_explanation(simulation);
    glh_sim_finish_calls(simulation);
}
