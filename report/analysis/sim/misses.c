/* Why a simulation missed, where and when. */
#include "format/perf_data_source.h"
#include "report/analysis/sim/private.h"

/* The levels that serve an access which has missed this one, as bits. */
static unsigned past(uint64_t level)
{
    return UINT_MAX << (level + 1);
}

static struct glh_sim_object *explained(const struct glh_sim_source *source,
                                        const struct glh_object *object)
{
    struct glh_sim_object *item =
        GLH_SIM_ITEM(source->simulation, objects, struct glh_sim_object, object, 0);
    item->object = object;
    return item;
}

/* Cuts the counts to the part of the object with this number. NULL past the last. */
static const struct glh_object *share_of(const struct glh_sim_source *source, const uint64_t *cells,
                                         unsigned number, uint64_t level, uint64_t *counts,
                                         size_t length)
{
    const struct glh_object *object = NULL;
    for (size_t i = 0; i < length; i++)
        object = glh_sim_object_in(source, cells, number, past(level), &counts[i]);
    return object;
}

static void add_to_level(struct glh_causes *causes, uint64_t level, const uint64_t *cells)
{
    causes->cold[level] += cells[0];
    causes->capacity[level] += cells[1];
    causes->conflict[level] += cells[2];
}

static void add_cause(const struct glh_sim_source *source, const uint64_t *cells)
{
    uint64_t level = cells[5];
    const struct glh_location *location = glh_sim_location_in(source, cells + 3);
    uint64_t who[] = {cells[0], cells[1], cells[0] == GLH_TARGET_STACK ? cells[4] : cells[2]};
    for (unsigned number = 0; level < GLH_SIM_DRAM; number++) {
        uint64_t counts[] = {cells[6], cells[7], cells[8]};
        const struct glh_object *object = share_of(source, who, number, level, counts, 3);
        if (!object)
            return;
        if (!counts[0] && !counts[1] && !counts[2])
            continue;
        struct glh_sim_cause *cause =
            GLH_SIM_ITEM(source->simulation, causes, struct glh_sim_cause, object, location);
        cause->object = object;
        cause->location = location;
        add_to_level(&cause->causes, level, counts);
        add_to_level(&explained(source, object)->causes, level, counts);
    }
}

static void add_line_use(const struct glh_sim_source *source, const uint64_t *cells)
{
    for (unsigned number = 0;; number++) {
        uint64_t bytes[] = {cells[3], cells[4]};
        const struct glh_object *object = share_of(source, cells, number, GLH_SIM_L1, bytes, 2);
        if (!object)
            return;
        if (!bytes[0] && !bytes[1])
            continue;
        explained(source, object)->fetched_bytes += bytes[0];
        explained(source, object)->used_bytes += bytes[1];
    }
}

static void add_victim(const struct glh_sim_source *source, const uint64_t *cells,
                       const struct glh_object *victim, uint64_t all_lines)
{
    uint64_t level = cells[6];
    for (unsigned number = 0;; number++) {
        uint64_t lines = all_lines;
        const struct glh_object *by = share_of(source, cells + 3, number, level, &lines, 1);
        if (!by)
            return;
        if (!lines)
            continue;
        struct glh_sim_eviction *eviction = GLH_SIM_ITEM(
            source->simulation, evictions, struct glh_sim_eviction, victim, (uintptr_t)by + level);
        *eviction = (struct glh_sim_eviction){victim, by, level, eviction->lines + lines};
    }
}

static void add_eviction(const struct glh_sim_source *source, const uint64_t *cells)
{
    for (unsigned number = 0; cells[6] < GLH_SIM_DRAM; number++) {
        uint64_t lines = cells[7];
        const struct glh_object *victim = share_of(source, cells, number, cells[6], &lines, 1);
        if (!victim)
            return;
        add_victim(source, cells, victim, lines);
    }
}

static void add_set(const struct glh_sim_source *source, const uint64_t *cells)
{
    uint64_t level = cells[3], index = cells[4];
    if (level >= GLH_SIM_DRAM || index >= source->simulation->caches[level].sets)
        return;
    for (unsigned number = 0;; number++) {
        uint64_t misses = cells[5];
        const struct glh_object *object = share_of(source, cells, number, level, &misses, 1);
        if (!object)
            return;
        if (!misses)
            continue;
        struct glh_sim_set *set = GLH_SIM_ITEM(source->simulation, sets, struct glh_sim_set, object,
                                               index * GLH_SIM_LEVELS + level);
        *set = (struct glh_sim_set){object, level, index, set->misses + misses};
    }
}

static void estimate_sets(const struct glh_sim_source *source)
{
    const struct glh_sim_cache *l1 = &source->simulation->caches[GLH_SIM_L1];
    GLH_EACH (struct glh_sample, sample, source->recording->samples) {
        if (!l1->sets || glh_data_source_decode(sample->data_source).level == GLH_LEVEL_L1)
            continue;
        bool is_stack = sample->target == GLH_TARGET_STACK;
        add_set(source,
                (uint64_t[]){sample->target, sample->owner,
                             is_stack ? sample->instruction : (uint64_t)sample->offset, GLH_SIM_L1,
                             sample->address / l1->line_bytes % l1->sets, sample->period});
    }
}

struct interval {
    uint64_t first_access;
    struct glh_sim_interval counts;
};

static void add_interval(const struct glh_sim_source *source, const uint64_t *cells)
{
    g_array_append_vals(source->data, cells, 1);
}

static int by_first_access(const void *left, const void *right)
{
    const struct interval *a = left, *b = right;
    return glh_sim_larger_first(b->first_access, a->first_access);
}

static void choose_timeline(struct glh_sim_source source)
{
    g_autoptr(GArray) intervals = g_array_new(false, false, sizeof(struct interval));
    source.data = intervals;
    glh_sim_read(&source, GLH_TABLE_TIMELINE, GLH_TIMELINE_COLUMNS, add_interval);
    uint64_t accesses = 0;
    GLH_EACH (struct interval, interval, intervals)
        for (size_t level = 0; level < GLH_SIM_LEVELS; level++)
            accesses += interval->counts.levels[level];
    glh_simulation *simulation = source.simulation;
    if (accesses <= simulation->indexes->timeline_accesses)
        return;
    simulation->indexes->timeline_accesses = accesses;
    g_array_sort(intervals, by_first_access);
    g_array_set_size(simulation->timeline, 0);
    GLH_EACH (struct interval, interval, intervals)
        g_array_append_val(simulation->timeline, interval->counts);
}

void glh_sim_add_explanation(const struct glh_sim_source *source)
{
    if (!glh_recording_table(source->recording, GLH_TABLE_TIMELINE)) {
        estimate_sets(source);
        return;
    }
    source->simulation->is_explained = true;
    glh_sim_read(source, GLH_TABLE_CAUSES, GLH_CAUSES_COLUMNS, add_cause);
    glh_sim_read(source, GLH_TABLE_LINE_USE, GLH_LINE_USE_COLUMNS, add_line_use);
    glh_sim_read(source, GLH_TABLE_EVICTIONS, GLH_EVICTIONS_COLUMNS, add_eviction);
    glh_sim_read(source, GLH_TABLE_SETS, GLH_SETS_COLUMNS, add_set);
    choose_timeline(*source);
}

static int objects_by_misses(const void *left, const void *right)
{
    const struct glh_sim_object *a = *(void *const *)left, *b = *(void *const *)right;
    return glh_sim_larger_first(glh_misses_at(&a->causes, GLH_SIM_L1),
                                glh_misses_at(&b->causes, GLH_SIM_L1));
}

static int causes_by_misses(const void *left, const void *right)
{
    const struct glh_sim_cause *a = *(void *const *)left, *b = *(void *const *)right;
    return glh_sim_larger_first(glh_misses_at(&a->causes, GLH_SIM_L1),
                                glh_misses_at(&b->causes, GLH_SIM_L1));
}

static int evictions_by_lines(const void *left, const void *right)
{
    const struct glh_sim_eviction *a = *(void *const *)left, *b = *(void *const *)right;
    return glh_sim_larger_first(a->lines, b->lines);
}

static int sets_in_order(const void *left, const void *right)
{
    const struct glh_sim_set *a = *(void *const *)left, *b = *(void *const *)right;
    if (a->level != b->level)
        return glh_sim_larger_first(b->level, a->level);
    return a->set != b->set ? glh_sim_larger_first(b->set, a->set)
                            : glh_sim_larger_first(a->misses, b->misses);
}

void glh_sim_finish_explanation(glh_simulation *simulation)
{
    g_ptr_array_sort(simulation->objects, objects_by_misses);
    g_ptr_array_sort(simulation->causes, causes_by_misses);
    g_ptr_array_sort(simulation->evictions, evictions_by_lines);
    g_ptr_array_sort(simulation->sets, sets_in_order);
}
