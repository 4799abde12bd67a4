#include "sim/count/explain.h"

#include "sim/model/memory.h"

enum {
    LINES_PER_ROW = 64,
    MAX_INTERVALS = 128,
    /* What is known of a line; from FIRST_NODE on, its node in the ideal cache. */
    NEVER_USED = 0,
    EVICTED = 1,
    FIRST_NODE = 2,
};

enum cause { COLD, CAPACITY, CONFLICT, CAUSE_COUNT };

/* A fully associative LRU cache: a ring in the order of use, with its head at node 0. */
struct ideal_cache {
    struct node {
        uint32_t newer, older;
        uint32_t *state;
    } * nodes;
    uint32_t used, capacity; /* both count the nodes before FIRST_NODE */
    struct glh_counts states;
};

struct level {
    const struct glh_layout *layout;
    struct ideal_cache ideal;
    glh_object_id *fetchers; /* by slot; 0 for an empty one */
};

/* Each bit stands for a byte of a line in L1, or for a 64th of a longer line. */
struct line_use {
    uint64_t used, reported;
    uint64_t *row;
};

struct glh_explainer {
    struct glh_hierarchy *hierarchy;
    struct level levels[GLH_SIM_DRAM];
    struct line_use *uses;
    unsigned use_shift;
    struct glh_counts causes, evictions, line_use, sets;

    uint64_t accesses, interval_start;
    unsigned interval_shift;
    uint64_t intervals[MAX_INTERVALS][GLH_SIM_LEVELS];

    /* The access under way. */
    glh_instruction_id place;
    glh_object_id object_id;
    uint64_t first, last;
    unsigned missed_levels;
};

static void unlink_node(struct node *nodes, uint32_t node)
{
    nodes[nodes[node].newer].older = nodes[node].older;
    nodes[nodes[node].older].newer = nodes[node].newer;
}

static uint32_t take_node(struct ideal_cache *ideal)
{
    if (ideal->used < ideal->capacity)
        return ideal->used++;
    uint32_t oldest = ideal->nodes[0].newer;
    *ideal->nodes[oldest].state = EVICTED;
    unlink_node(ideal->nodes, oldest);
    return oldest;
}

/* Returns what a miss of this line in the real cache would be put down to. */
static enum cause access_ideal(struct ideal_cache *ideal, uint64_t line)
{
    uint32_t *state = glh_counts_at(&ideal->states, (struct glh_row_key){line / LINES_PER_ROW});
    state += line % LINES_PER_ROW;
    enum cause cause = *state == NEVER_USED ? COLD : *state == EVICTED ? CAPACITY : CONFLICT;
    struct node *nodes = ideal->nodes;
    if (cause == CONFLICT)
        unlink_node(nodes, *state);
    else
        *state = take_node(ideal);
    nodes[*state] = (struct node){0, nodes[0].older, state};
    nodes[nodes[0].older].newer = *state;
    nodes[0].older = *state;
    return cause;
}

static void report_use(const struct glh_explainer *explainer, struct line_use *use)
{
    if (use->row)
        use->row[1] += (uint64_t)__builtin_popcountll(use->used & ~use->reported)
                       << explainer->use_shift;
    use->reported = use->used;
}

static void note_use(struct glh_explainer *explainer, uint64_t line, struct glh_lookup lookup)
{
    struct line_use *use = &explainer->uses[lookup.slot];
    unsigned line_shift = explainer->hierarchy->l1.layout.line_shift;
    uint64_t start = line << line_shift, line_last = (1ULL << line_shift) - 1;
    if (!lookup.hit) {
        report_use(explainer, use);
        *use = (struct line_use){0};
        if (!explainer->object_id)
            return;
        use->row = glh_counts_at(&explainer->line_use, (struct glh_row_key){explainer->object_id});
        use->row[0] += line_last + 1;
    }
    uint64_t first = explainer->first > start ? explainer->first - start : 0;
    uint64_t last = explainer->last - start < line_last ? explainer->last - start : line_last;
    use->used |= (~0ULL << (first >> explainer->use_shift)) &
                 (~0ULL >> (63 - (last >> explainer->use_shift)));
}

static void add_one(struct glh_counts *counts, struct glh_row_key key, size_t column)
{
    ((uint64_t *)glh_counts_at(counts, key))[column]++;
}

static void observe(void *data, enum glh_sim_level number, uint64_t line, struct glh_lookup lookup)
{
    struct glh_explainer *explainer = data;
    struct level *level = &explainer->levels[number];
    glh_object_id object_id = explainer->object_id;
    enum cause cause = access_ideal(&level->ideal, line);
    if (number == GLH_SIM_L1)
        note_use(explainer, line, lookup);
    if (lookup.hit)
        return;
    glh_object_id victim = level->fetchers[lookup.slot];
    level->fetchers[lookup.slot] = object_id;
    if (!object_id)
        return;
    if (victim)
        add_one(&explainer->evictions, (struct glh_row_key){victim, object_id, number}, 0);
    /* An access that misses on two lines is one miss. */
    if (explainer->missed_levels & 1U << number)
        return;
    explainer->missed_levels |= 1U << number;
    add_one(&explainer->causes, (struct glh_row_key){object_id, explainer->place, number}, cause);
    if (number != GLH_SIM_L3)
        add_one(&explainer->sets,
                (struct glh_row_key){object_id, number, glh_set_of(level->layout, line)}, 0);
}

static void double_intervals(struct glh_explainer *explainer)
{
    uint64_t(*intervals)[GLH_SIM_LEVELS] = explainer->intervals;
    for (size_t i = 0; i < MAX_INTERVALS; i++)
        for (size_t level = 0; level < GLH_SIM_LEVELS; level++)
            intervals[i][level] =
                i < MAX_INTERVALS / 2 ? intervals[2 * i][level] + intervals[2 * i + 1][level] : 0;
    explainer->interval_shift++;
}

struct glh_outcome glh_explain_access(struct glh_explainer *explainer, glh_instruction_id place,
                                      glh_object_id object_id, uint64_t first, uint64_t last)
{
    explainer->place = place;
    explainer->object_id = glh_object_id_for_instruction(object_id, place);
    explainer->first = first;
    explainer->last = last;
    explainer->missed_levels = 0;
    struct glh_outcome outcome = glh_hierarchy_access(explainer->hierarchy, first, last);
    if (!object_id)
        return outcome;
    if (explainer->accesses >> explainer->interval_shift == MAX_INTERVALS)
        double_intervals(explainer);
    explainer->intervals[explainer->accesses++ >> explainer->interval_shift][outcome.level]++;
    return outcome;
}

static size_t slots_of(const struct level *level)
{
    return level->layout->sets * level->layout->ways;
}

static void init_level(struct level *level, const struct glh_layout *layout)
{
    level->layout = layout;
    level->fetchers = glh_sim_allocate(slots_of(level) * sizeof *level->fetchers);
    uint32_t nodes = (uint32_t)slots_of(level) + FIRST_NODE;
    level->ideal = (struct ideal_cache){glh_sim_allocate(nodes * sizeof(struct node)), FIRST_NODE,
                                        nodes, GLH_COUNTS_OF(uint32_t[LINES_PER_ROW])};
}

struct glh_explainer *glh_explainer_new(struct glh_hierarchy *hierarchy)
{
    struct glh_explainer *explainer = glh_sim_allocate(sizeof *explainer);
    explainer->hierarchy = hierarchy;
    init_level(&explainer->levels[GLH_SIM_L1], &hierarchy->l1.layout);
    init_level(&explainer->levels[GLH_SIM_L2], &hierarchy->l2.layout);
    init_level(&explainer->levels[GLH_SIM_L3], &hierarchy->l3.layout);
    explainer->uses = glh_sim_allocate(slots_of(explainer->levels) * sizeof *explainer->uses);
    unsigned line_shift = hierarchy->l1.layout.line_shift;
    explainer->use_shift = line_shift > 6 ? line_shift - 6 : 0;
    explainer->causes.words = CAUSE_COUNT;
    explainer->line_use.words = 2;
    explainer->evictions.words = explainer->sets.words = 1;
    hierarchy->observer = observe;
    hierarchy->observer_data = explainer;
    return explainer;
}

void glh_explainer_free(struct glh_explainer *explainer)
{
    for (struct level *level = explainer->levels; level < explainer->levels + GLH_SIM_DRAM;
         level++) {
        glh_sim_free(level->fetchers, slots_of(level) * sizeof *level->fetchers);
        glh_sim_free(level->ideal.nodes, level->ideal.capacity * sizeof(struct node));
        glh_counts_clear(&level->ideal.states);
    }
    glh_sim_free(explainer->uses, slots_of(explainer->levels) * sizeof *explainer->uses);
    glh_counts_clear(&explainer->causes);
    glh_counts_clear(&explainer->evictions);
    glh_counts_clear(&explainer->line_use);
    glh_counts_clear(&explainer->sets);
    glh_sim_free(explainer, sizeof *explainer);
}

static void add_cause_keys(struct glh_cells *row, struct glh_row_key key)
{
    glh_cells_add_object(row, key.a);
    glh_cells_add_instruction(row, key.b);
    glh_cells_add(row, key.c);
}

static void add_eviction_keys(struct glh_cells *row, struct glh_row_key key)
{
    glh_cells_add_object(row, key.a);
    glh_cells_add_object(row, key.b);
    glh_cells_add(row, key.c);
}

static void add_line_use_keys(struct glh_cells *row, struct glh_row_key key)
{
    glh_cells_add_object(row, key.a);
}

static void add_set_keys(struct glh_cells *row, struct glh_row_key key)
{
    glh_cells_add_object(row, key.a);
    glh_cells_add(row, key.b);
    glh_cells_add(row, key.c);
}

static void flush_timeline(struct glh_explainer *explainer, struct glh_row_sink *sink)
{
    struct glh_counts timeline = {.words = GLH_SIM_LEVELS};
    for (uint64_t i = 0; i < MAX_INTERVALS; i++) {
        uint64_t start = explainer->interval_start + (i << explainer->interval_shift);
        uint64_t *row = glh_counts_at(&timeline, (struct glh_row_key){start});
        for (size_t level = 0; level < GLH_SIM_LEVELS; level++) {
            row[level] = explainer->intervals[i][level];
            explainer->intervals[i][level] = 0;
        }
    }
    glh_rows_flush(sink, &GLH_FORM(TIMELINE, glh_cells_add_first_word), &timeline);
    glh_counts_clear(&timeline);
    explainer->interval_start += explainer->accesses;
    explainer->accesses = explainer->interval_shift = 0;
}

void glh_explainer_flush(struct glh_explainer *explainer, struct glh_row_sink *sink)
{
    for (size_t slot = 0; slot < slots_of(explainer->levels); slot++)
        report_use(explainer, &explainer->uses[slot]);
    glh_rows_flush(sink, &GLH_FORM(CAUSES, add_cause_keys), &explainer->causes);
    glh_rows_flush(sink, &GLH_FORM(EVICTIONS, add_eviction_keys), &explainer->evictions);
    glh_rows_flush(sink, &GLH_FORM(LINE_USE, add_line_use_keys), &explainer->line_use);
    glh_rows_flush(sink, &GLH_FORM(SETS, add_set_keys), &explainer->sets);
    flush_timeline(explainer, sink);
}
