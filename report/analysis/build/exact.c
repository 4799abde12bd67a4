/* A simulation's exact counts, which its samples only divide among fields and call stacks. */
#include "format/latencies.h"
#include "report/analysis/build/builder.h"
#include "report/analysis/profile/costs.h"

enum {
    TARGET,
    OWNER,
    OFFSET,
    MODULE,
    INSTRUCTION,
    PHASE,
    THREAD,
    ACCESS,
    SERVED,
    TLB = SERVED + 4,
    TIMED
};
static const char *const column_names[] = {
    "target",     "owner",    "offset",   "module",   "instruction", "phase",
    "thread",     "access",   "l1",       "l2",       "l3",          "dram",
    "tlb_misses", "l1_ticks", "l2_ticks", "l3_ticks", "dram_ticks"};
static const enum glh_level levels[GLH_SIM_LEVELS] = {GLH_LEVEL_L1, GLH_LEVEL_L2, GLH_LEVEL_L3,
                                                      GLH_LEVEL_DRAM};

/* Sets all that follows from the accesses and the cost of each level. */
static void add_up(struct glh_costs *costs)
{
    for (int level = 0; level < GLH_LEVEL_COUNT; level++) {
        double loads = (double)costs->loads[level], stores = (double)costs->stores[level];
        costs->cost += costs->level_costs[level];
        costs->load_events += loads;
        costs->load_cycles += loads * glh_ratio(costs->level_costs[level], loads + stores);
    }
}

/* `cycles` is NULL where the row has its own times. */
static struct glh_costs costs_of(const uint64_t *cells, const uint64_t *cycles)
{
    struct glh_costs costs = {0};
    bool reads = cells[ACCESS] & GLH_READ, writes = cells[ACCESS] & GLH_WRITE;
    for (int i = 0; i < GLH_SIM_LEVELS; i++) {
        (reads ? costs.loads : costs.stores)[levels[i]] = cells[SERVED + i];
        uint64_t cost = cycles ? cells[SERVED + i] * cycles[levels[i]] : cells[TIMED + i];
        costs.level_costs[levels[i]] = (double)cost;
        costs.reads += reads ? cells[SERVED + i] : 0;
        costs.writes += writes ? cells[SERVED + i] : 0;
    }
    *(reads ? &costs.load_tlb_misses : &costs.store_tlb_misses) = cells[TLB];
    add_up(&costs);
    return costs;
}

static void add_to_owner(struct glh_part *part, const uint64_t *cells, double cost)
{
    if (cells[TARGET] == GLH_TARGET_BLOCK)
        glh_part_owner(part, cells[OWNER])->stack->cost += cost;
    else if (cells[TARGET] == GLH_TARGET_ALLOCATOR && cells[OWNER])
        glh_part_owner(part, cells[OWNER])->object->allocator_cost += cost;
}

static void add_to_object(struct glh_part *part, const glh_object *object, struct glh_group *phase,
                          const uint64_t *cells, const uint64_t *cycles)
{
    struct glh_builder *builder = part->builder;
    struct glh_costs costs = costs_of(cells, cycles);
    if (costs.reads + costs.writes + cells[TLB] == 0 && costs.cost <= 0)
        return;
    const struct glh_location *code =
        glh_symbols_code(part->symbols, cells[MODULE], cells[INSTRUCTION]);
    struct glh_exact_cost *exact = glh_index_get(builder->exact_costs, GLH_KEY(object, code));
    exact->whole.object = object;
    exact->whole.code = code;
    exact->whole.binary = glh_symbols_binary(part->symbols, cells[MODULE]);
    exact->whole.line = glh_own_line(code) ?: code;
    glh_costs_add(&exact->whole.costs, &costs);
    add_to_owner(part, cells, costs.cost);
    part->process->cost += costs.cost;
    struct glh_group *groups[] = {phase, glh_part_thread(part, cells[THREAD]), part->rank};
    for (size_t i = 0; i < G_N_ELEMENTS(groups) && groups[i]; i++) {
        glh_costs_add(&groups[i]->costs, &costs);
        glh_object_costs_add(builder, groups[i], object, costs.cost);
    }
}

static void add_row(struct glh_part *part, const uint64_t *cells, const uint64_t *cycles)
{
    struct glh_group *phase = glh_part_phase(part, cells[PHASE]);
    if (!phase)
        return;
    if (cells[TARGET] != GLH_TARGET_STACK) {
        const glh_object *object =
            cells[TARGET] == GLH_TARGET_NONE
                ? glh_builder_row(part->builder, GLH_OBJECT_NO_ACCESS)
                : glh_part_object(part, MIN(cells[TARGET], GLH_TARGET_UNKNOWN), cells[OWNER],
                                  (int64_t)cells[OFFSET]);
        add_to_object(part, object, phase, cells, cycles);
        return;
    }
    for (unsigned number = 0;; number++) {
        uint64_t share[G_N_ELEMENTS(column_names)];
        memcpy(share, cells, sizeof share);
        const glh_object *local =
            glh_part_local(part, cells[INSTRUCTION], number, UINT_MAX, &share[TLB]);
        if (!local)
            return;
        for (unsigned level = 0; level < GLH_SIM_LEVELS; level++) {
            glh_part_local(part, cells[INSTRUCTION], number, 1U << level, &share[SERVED + level]);
            glh_part_local(part, cells[INSTRUCTION], number, 1U << level, &share[TIMED + level]);
        }
        add_to_object(part, local, phase, share, cycles);
    }
}

void glh_exact_add(struct glh_part *part)
{
    const struct glh_count_table *table = glh_recording_table(part->recording, GLH_TABLE_ACCESSES);
    if (!table) {
        if (part->recording->samples->len)
            glh_profile_warn(part->profile, "uncounted",
                             "%s has no exact counts, because its process was killed or is still "
                             "running, and adds no cost. `glheap report --alone` on it estimates "
                             "its cost from samples.",
                             part->process->path);
        return;
    }
    static const char *const metadata[] = {GLH_META_CYCLES_L1, GLH_META_CYCLES_L2,
                                           GLH_META_CYCLES_L3, GLH_META_CYCLES_DRAM};
    uint64_t cycles[GLH_LEVEL_COUNT];
    for (int i = 0; i < GLH_SIM_LEVELS; i++)
        cycles[levels[i]] = glh_recording_number(part->recording, metadata[i]);
    int columns[G_N_ELEMENTS(column_names)];
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        columns[i] = glh_table_column(table, column_names[i]);
    for (size_t row = 0; row < table->row_count; row++) {
        uint64_t cells[G_N_ELEMENTS(columns)];
        for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
            cells[i] = glh_table_cell(table, row, columns[i]);
        for (size_t i = TIMED; i < G_N_ELEMENTS(cells); i++)
            cells[i] = (cells[i] + GLH_TICKS_PER_CYCLE / 2) / GLH_TICKS_PER_CYCLE;
        add_row(part, cells, columns[TIMED] < 0 ? cycles : NULL);
    }
}

/* The stretch from `start` to `end` of `whole`. Stretches that meet add up to a count exactly. */
struct stretch {
    uint64_t start, end, whole;
};

static uint64_t part_of(uint64_t count, struct stretch stretch)
{
    return (uint64_t)((unsigned __int128)count * stretch.end / stretch.whole -
                      (unsigned __int128)count * stretch.start / stretch.whole);
}

/* The cost of a stretch that holds this many of a level's accesses. It stays a multiple of a fixed
 * cost for each. */
static double cost_of_part(const struct glh_costs *whole, int level, uint64_t accesses,
                           struct stretch stretch)
{
    uint64_t cost = (uint64_t)MIN(whole->level_costs[level], 0x1p63);
    uint64_t all = whole->loads[level] + whole->stores[level];
    uint64_t each = all ? cost / all : 0;
    return (double)(each * accesses + part_of(cost - each * all, stretch));
}

static void give_part(struct glh_costs *costs, const struct glh_costs *whole,
                      struct stretch stretch)
{
    for (int level = 0; level < GLH_LEVEL_COUNT; level++) {
        costs->loads[level] = part_of(whole->loads[level], stretch);
        costs->stores[level] = part_of(whole->stores[level], stretch);
        costs->level_costs[level] =
            cost_of_part(whole, level, costs->loads[level] + costs->stores[level], stretch);
    }
    costs->reads = part_of(whole->reads, stretch);
    costs->writes = part_of(whole->writes, stretch);
    costs->load_tlb_misses = part_of(whole->load_tlb_misses, stretch);
    costs->store_tlb_misses = part_of(whole->store_tlb_misses, stretch);
    add_up(costs);
}

static void divide_among_fields(struct glh_builder *builder)
{
    GLH_EACH_POINTER (struct glh_access_row, access_row, builder->access_rows->records) {
        struct glh_exact_cost *exact =
            glh_index_find(builder->exact_costs, GLH_KEY(access_row->object, access_row->code));
        if (exact)
            exact->whole.costs.samples += access_row->costs.samples;
    }
    GLH_EACH_POINTER (struct glh_access_row, access_row, builder->access_rows->records) {
        struct glh_exact_cost *exact =
            glh_index_find(builder->exact_costs, GLH_KEY(access_row->object, access_row->code));
        if (!exact)
            continue;
        struct stretch stretch = {exact->samples_served,
                                  exact->samples_served + access_row->costs.samples,
                                  exact->whole.costs.samples};
        give_part(&access_row->costs, &exact->whole.costs, stretch);
        exact->samples_served = stretch.end;
    }
    GLH_EACH_POINTER (struct glh_exact_cost, exact, builder->exact_costs->records)
        if (exact->whole.costs.samples == 0)
            glh_builder_access_row(builder, &exact->whole)->costs = exact->whole.costs;
}

/* The samples of one access row at each level, and at GLH_LEVEL_COUNT all of them. */
struct sampled {
    struct stretch at[GLH_LEVEL_COUNT + 1];
};

static struct glh_call_path *path_of(struct glh_builder *builder,
                                     const struct glh_access_row *access_row,
                                     const struct glh_stack *callers, enum glh_level level)
{
    struct glh_call_path *path = glh_index_get(builder->paths, GLH_KEY(access_row, callers, level));
    path->access_row = access_row;
    path->callers = callers;
    path->level = level;
    return path;
}

static struct stretch advance(struct stretch *stretch, uint64_t samples)
{
    stretch->start = stretch->end;
    stretch->end += samples;
    return *stretch;
}

/* A level at which the row was never sampled goes by its samples at the others. */
static void give_to_path(struct glh_builder *builder, struct glh_call_path *path,
                         struct sampled *sampled)
{
    const struct glh_costs *costs = &path->access_row->costs;
    struct stretch own = advance(&sampled->at[path->level], path->samples);
    struct stretch any = advance(&sampled->at[GLH_LEVEL_COUNT], path->samples);
    for (enum glh_level level = 0; level < GLH_LEVEL_COUNT; level++) {
        if (level != path->level && sampled->at[level].whole)
            continue;
        struct stretch stretch = level == path->level ? own : any;
        double cost = cost_of_part(
            costs, level, part_of(costs->loads[level] + costs->stores[level], stretch), stretch);
        if (cost > 0)
            path_of(builder, path->access_row, path->callers, level)->cost += cost;
    }
}

static void divide_among_stacks(struct glh_builder *builder)
{
    g_autoptr(glh_index) by_access_row = glh_index_new(sizeof(struct sampled));
    g_autoptr(GPtrArray) paths = g_ptr_array_copy(builder->paths->records, NULL, NULL);
    GLH_EACH_POINTER (struct glh_call_path, path, paths) {
        struct sampled *sampled = glh_index_get(by_access_row, GLH_KEY(path->access_row));
        sampled->at[path->level].whole += path->samples;
        sampled->at[GLH_LEVEL_COUNT].whole += path->samples;
        path->cost = 0;
    }
    GLH_EACH_POINTER (struct glh_call_path, path, paths)
        give_to_path(builder, path, glh_index_get(by_access_row, GLH_KEY(path->access_row)));
    GLH_EACH_POINTER (struct glh_access_row, access_row, builder->access_rows->records)
        for (enum glh_level level = 0; level < GLH_LEVEL_COUNT; level++)
            if (access_row->costs.samples == 0 && access_row->costs.level_costs[level] > 0)
                path_of(builder, access_row, NULL, level)->cost =
                    access_row->costs.level_costs[level];
}

void glh_exact_finish(struct glh_builder *builder)
{
    divide_among_fields(builder);
    divide_among_stacks(builder);
}
