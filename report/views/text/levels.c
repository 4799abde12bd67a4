/* Which level of the memory hierarchy served the accesses of objects and lines. */
#include "report/analysis/profile/costs.h"
#include "report/views/text/sections.h"

struct row {
    const char *name;
    const struct glh_costs *costs;
};

static const char *const level_heads[GLH_LEVEL_COUNT] = {
    [GLH_LEVEL_L1] = "L1",       [GLH_LEVEL_LFB] = "LFB",        [GLH_LEVEL_L2] = "L2",
    [GLH_LEVEL_L3] = "L3",       [GLH_LEVEL_DRAM] = "DRAM",      [GLH_LEVEL_REMOTE] = "Remote",
    [GLH_LEVEL_OTHER] = "Other", [GLH_LEVEL_MISSED_L1] = "Miss", [GLH_LEVEL_UNKNOWN] = "N/A",
};

static uint64_t sum_of(const uint64_t levels[GLH_LEVEL_COUNT])
{
    uint64_t sum = 0;
    for (int level = 0; level < GLH_LEVEL_COUNT; level++)
        sum += levels[level];
    return sum;
}

static void add_part(glh_grid *grid, double count, double whole)
{
    if (count <= 0)
        glh_grid_styled(grid, GLH_DIM, "-");
    else if (count * 200 <= whole)
        glh_grid_cell(grid, "<1");
    else
        glh_grid_cell(grid, "%.0f", 100 * glh_ratio(count, whole));
}

/* `used` says which levels get a column. */
static void add_parts(glh_grid *grid, const double *levels, const bool *used)
{
    for (int level = 0; level < GLH_LEVEL_COUNT; level++) {
        if (used[level])
            add_part(grid, levels[level], glh_level_sum(levels));
        else
            glh_grid_skip(grid, 1);
    }
}

static glh_grid *sampled_grid(const struct glh_page *page, const char *head, const char *count_head)
{
    glh_grid *grid = glh_grid_new(page->terminal, 0);
    glh_grid_column(grid, head, GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, count_head, GLH_COLUMN_NUMBER, 1);
    for (int level = 0; level < GLH_LEVEL_COUNT; level++)
        glh_grid_column(grid, level_heads[level], GLH_COLUMN_NUMBER,
                        page->terminal->width < 80 ? 2 : 0);
    glh_grid_column(grid, "TLB", GLH_COLUMN_NUMBER, page->terminal->width < 80 ? 3 : 0);
    return grid;
}

static void print_loads(const struct glh_page *page, const char *head, const GArray *rows)
{
    bool used[GLH_LEVEL_COUNT] = {0};
    for (int level = 0; level < GLH_LEVEL_COUNT; level++)
        GLH_EACH (struct row, row, rows)
            used[level] |= level <= GLH_LEVEL_REMOTE || row->costs->loads[level];
    g_autoptr(glh_grid) grid = sampled_grid(page, head, "Loads");
    glh_grid_column(grid, "HITM", GLH_COLUMN_NUMBER, page->terminal->width < 80 ? 3 : 0);
    glh_grid_column(grid, "Mean", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "p95", GLH_COLUMN_NUMBER, 0);
    GLH_EACH (struct row, row, rows) {
        uint64_t loads = sum_of(row->costs->loads);
        glh_grid_cell(grid, "%s", row->name);
        glh_grid_cell(grid, "%s", glh_count(loads).text);
        struct glh_level_counts counts = glh_weighted_levels(row->costs, row->costs);
        add_parts(grid, counts.loads, used);
        add_part(grid, counts.load_tlb_misses, (double)loads);
        add_part(grid, counts.load_hitm, (double)loads);
        glh_grid_cell(grid, "%.0f", row->costs->mean_latency);
        glh_grid_cell(grid, "%.0f", row->costs->p95_latency);
    }
    glh_heading(page->terminal,
                "Sampled loads: %% by level, %% TLB misses and HITM, and latency in cycles");
    glh_grid_print(grid);
}

static void print_stores(const struct glh_page *page, const char *head, const GArray *rows)
{
    bool used[GLH_LEVEL_COUNT] = {0};
    for (int level = 0; level < GLH_LEVEL_COUNT; level++)
        GLH_EACH (struct row, row, rows)
            used[level] |= row->costs->stores[level] > 0;
    g_autoptr(glh_grid) grid = sampled_grid(page, head, "Stores");
    GLH_EACH (struct row, row, rows) {
        uint64_t stores = sum_of(row->costs->stores);
        glh_grid_cell(grid, "%s", row->name);
        glh_grid_cell(grid, "%s", glh_count(stores).text);
        struct glh_level_counts counts = glh_weighted_levels(row->costs, row->costs);
        add_parts(grid, counts.stores, used);
        add_part(grid, counts.store_tlb_misses, (double)stores);
    }
    glh_heading(page->terminal,
                "Sampled stores, which are in no share: %% by level, and %% TLB misses");
    glh_grid_print(grid);
}

static void print_simulated(const struct glh_page *page, const char *head, const GArray *rows)
{
    static const enum glh_level levels[] = {GLH_LEVEL_L1, GLH_LEVEL_L2, GLH_LEVEL_L3,
                                            GLH_LEVEL_DRAM};
    g_autoptr(glh_grid) grid = glh_grid_new(page->terminal, 0);
    glh_grid_column(grid, head, GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "Reads", GLH_COLUMN_NUMBER, 3);
    glh_grid_column(grid, "Writes", GLH_COLUMN_NUMBER, 3);
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++)
        glh_grid_column(grid, level_heads[levels[i]], GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "TLB miss", GLH_COLUMN_NUMBER, 1);
    glh_grid_column(grid, "L1 miss rate", GLH_COLUMN_NUMBER, 4);
    GLH_EACH (struct row, row, rows) {
        const struct glh_costs *costs = row->costs;
        uint64_t reads = sum_of(costs->loads), writes = sum_of(costs->stores);
        uint64_t hits = costs->loads[GLH_LEVEL_L1] + costs->stores[GLH_LEVEL_L1];
        glh_grid_cell(grid, "%s", row->name);
        glh_grid_cell(grid, "%s", glh_count(reads).text);
        glh_grid_cell(grid, "%s", glh_count(writes).text);
        for (size_t i = 0; i < G_N_ELEMENTS(levels); i++)
            glh_grid_cell(grid, "%s",
                          glh_count(costs->loads[levels[i]] + costs->stores[levels[i]]).text);
        glh_grid_cell(grid, "%s", glh_count(costs->load_tlb_misses + costs->store_tlb_misses).text);
        glh_grid_cell(grid, "%s",
                      glh_percent(glh_ratio(reads + writes - hits, reads + writes)).text);
    }
    glh_heading(page->terminal, "Simulated accesses, by the level that served them");
    glh_grid_print(grid);
}

static int by_stores(const void *one, const void *other)
{
    uint64_t a = sum_of(((const struct row *)one)->costs->stores);
    uint64_t b = sum_of(((const struct row *)other)->costs->stores);
    return GLH_ORDER(b, a);
}

/* The first rows that have loads, or stores, or either. */
static GArray *first_rows(const struct glh_page *page, const GArray *rows, bool loads, bool stores)
{
    GArray *first = g_array_new(false, false, sizeof(struct row));
    GLH_EACH (struct row, row, rows)
        if (first->len < page->top && !(loads && glh_is_negligible(page, row->costs)) &&
            ((loads && sum_of(row->costs->loads)) || (stores && sum_of(row->costs->stores))))
            g_array_append_val(first, *row);
    return first;
}

static void print_levels(const struct glh_page *page, const char *head, GArray *rows)
{
    bool simulated = glh_source(page->profile->source)->is_simulated;
    g_autoptr(GArray) costliest = first_rows(page, rows, true, simulated);
    if (costliest->len)
        (simulated ? print_simulated : print_loads)(page, head, costliest);
    if (simulated)
        return;
    g_array_sort(rows, by_stores);
    g_autoptr(GArray) most_stored = first_rows(page, rows, false, true);
    if (most_stored->len)
        print_stores(page, head, most_stored);
}

void glh_section_object_levels(const struct glh_page *page)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct row));
    GLH_EACH_POINTER (const glh_object, object, page->profile->objects)
        g_array_append_vals(rows, &(struct row){object->label, &object->costs}, 1);
    print_levels(page, "Object", rows);
}

void glh_section_group_levels(const struct glh_page *page, const char *head,
                              const GPtrArray *groups)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct row));
    GLH_EACH_POINTER (const struct glh_group, group, groups)
        g_array_append_vals(rows, &(struct row){group->name, &group->costs}, 1);
    print_levels(page, head, rows);
}
