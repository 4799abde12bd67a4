/* What --explain found. */
#include "report/views/text/sections.h"

enum { STRIP_CELLS = 64, LEAD_CELLS = 16, OBJECT_STRIPS = 3 };

static void add_cause_columns(glh_grid *grid)
{
    glh_grid_column(grid, "Level", GLH_COLUMN_WORD, 0);
    glh_grid_column(grid, "Misses", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Cold", GLH_COLUMN_NUMBER, 2);
    glh_grid_column(grid, "Capacity", GLH_COLUMN_NUMBER, 1);
    glh_grid_column(grid, "Conflict", GLH_COLUMN_NUMBER, 0);
}

static void add_cause_cells(glh_grid *grid, const struct glh_causes *causes, size_t level)
{
    uint64_t misses = glh_misses_at(causes, level), conflict = causes->conflict[level];
    glh_grid_cell(grid, "%s", glh_cache_heads[level]);
    glh_grid_cell(grid, "%s", glh_count(misses).text);
    glh_grid_cell(grid, "%s", glh_percent(glh_ratio(causes->cold[level], misses)).text);
    glh_grid_cell(grid, "%s", glh_percent(glh_ratio(causes->capacity[level], misses)).text);
    glh_grid_styled(grid, conflict * 2 > misses ? GLH_WARNING : GLH_PLAIN, "%s",
                    glh_percent(glh_ratio(conflict, misses)).text);
}

/* A deeper level that only sees first touches tells nothing new. */
static bool is_worth_a_row(const struct glh_causes *causes, size_t level)
{
    return level == GLH_SIM_L1 || glh_misses_at(causes, level) > causes->cold[level];
}

static void print_causes(const struct glh_page *page, const glh_object *only)
{
    g_autoptr(glh_grid) grid = glh_grid_new(page->terminal, 0);
    glh_grid_column(grid, "Object", GLH_COLUMN_NAME, 0);
    add_cause_columns(grid);
    glh_grid_column(grid, "Line used", GLH_COLUMN_NUMBER, 3);
    guint shown = 0;
    GLH_EACH_POINTER (struct glh_sim_object, item, page->profile->simulation->objects) {
        if ((only && item->object != only) || shown++ >= page->top)
            continue;
        for (size_t level = 0; level < GLH_SIM_DRAM; level++) {
            if (!is_worth_a_row(&item->causes, level))
                continue;
            glh_grid_cell(grid, "%s", level ? "" : item->object->label);
            add_cause_cells(grid, &item->causes, level);
            double used = glh_ratio(item->used_bytes, item->fetched_bytes);
            glh_grid_cell(grid, "%s", level ? "" : glh_percent(used).text);
        }
    }
    glh_heading(page->terminal, "Why objects miss, and how much of each fetched line is used");
    glh_grid_print(grid);
    glh_paragraph(page->terminal, GLH_DIM, "",
                  "Cold: the line's first use. Capacity: a fully associative cache would miss too, "
                  "so block the loop or shrink the data. Conflict: it would hit, so pad the data.");
}

static void print_causes_by_code(const struct glh_page *page, const glh_object *object)
{
    g_autoptr(glh_grid) grid = glh_grid_new(page->terminal, 0);
    glh_grid_column(grid, "Instruction at", GLH_COLUMN_NAME, 0);
    add_cause_columns(grid);
    guint shown = 0;
    GLH_EACH_POINTER (struct glh_sim_cause, cause, page->profile->simulation->causes) {
        if (cause->object != object || shown++ >= page->top)
            continue;
        g_autofree char *place = glh_place(cause->location);
        glh_grid_cell(grid, "%s", place);
        add_cause_cells(grid, &cause->causes, GLH_SIM_L1);
    }
    glh_heading(page->terminal, "Where it misses");
    glh_grid_print(grid);
}

static void print_evictions(const struct glh_page *page, const glh_object *only)
{
    const GPtrArray *evictions = page->profile->simulation->evictions;
    uint64_t totals[GLH_SIM_DRAM] = {0};
    GLH_EACH_POINTER (struct glh_sim_eviction, eviction, evictions)
        totals[eviction->level] += eviction->lines;
    g_autoptr(glh_grid) grid = glh_grid_new(page->terminal, 0);
    glh_grid_column(grid, "Object", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "Evicts", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "From", GLH_COLUMN_WORD, 0);
    glh_grid_column(grid, "Lines", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Of the level's", GLH_COLUMN_NUMBER, 1);
    guint shown = 0;
    GLH_EACH_POINTER (struct glh_sim_eviction, eviction, evictions) {
        if ((only && eviction->victim != only && eviction->by != only) || shown++ >= page->top)
            continue;
        glh_grid_cell(grid, "%s", eviction->by->label);
        glh_grid_cell(grid, "%s",
                      eviction->victim == eviction->by ? "(itself)" : eviction->victim->label);
        glh_grid_cell(grid, "%s", glh_cache_heads[eviction->level]);
        glh_grid_cell(grid, "%s", glh_count(eviction->lines).text);
        glh_grid_cell(grid, "%s",
                      glh_percent(glh_ratio(eviction->lines, totals[eviction->level])).text);
    }
    if (!shown)
        return;
    glh_heading(page->terminal, "Which object evicts which");
    glh_grid_print(grid);
}

/* One character for each stretch of `values`, as high as its largest, on a scale up to `top`. */
static void print_strip(const struct glh_terminal *terminal, const char *lead, const double *values,
                        size_t count, double top)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const plain[] = {" ", "_", ".", ":", "-", "=", "+", "*", "#"};
    size_t cells = MIN(count, (size_t)MIN(STRIP_CELLS, terminal->width - LEAD_CELLS));
    glh_print(terminal, GLH_PLAIN, "%-10s|", lead);
    for (size_t cell = 0; cell < cells; cell++) {
        double most = 0;
        for (size_t i = cell * count / cells; i < (cell + 1) * count / cells; i++)
            most = MAX(most, values[i]);
        size_t height = most > 0 ? 1 + (size_t)(7 * most / top) : 0;
        glh_print(terminal, GLH_ACCENT, "%s", (terminal->unicode ? blocks : plain)[height]);
    }
    glh_print(terminal, GLH_PLAIN, "|");
    glh_newline(terminal);
}

/* Of one object, or of all for NULL. */
static void print_sets_of(const struct glh_page *page, size_t level, const glh_object *only)
{
    const glh_simulation *simulation = page->profile->simulation;
    size_t count = simulation->caches[level].sets, used = 0;
    g_autofree double *misses = g_new0(double, count);
    double total = 0;
    GLH_EACH_POINTER (struct glh_sim_set, set, simulation->sets) {
        if (set->level == level && (!only || set->object == only)) {
            used += !misses[set->set];
            misses[set->set] += set->misses;
            total += set->misses;
        }
    }
    const struct glh_sim_set *worst = NULL;
    GLH_EACH_POINTER (struct glh_sim_set, set, simulation->sets)
        if (set->level == level && (!worst || misses[set->set] > misses[worst->set]))
            worst = set;
    if (!worst || !total)
        return;
    print_strip(page->terminal, glh_cache_heads[level], misses, count, misses[worst->set]);
    if (only)
        glh_paragraph(page->terminal, GLH_DIM, "           ",
                      "%s misses in %zu of %zu sets, most in set %lu: %s, %.1f times the mean.",
                      only->label, used, count, worst->set, glh_count(misses[worst->set]).text,
                      misses[worst->set] * count / total);
    else
        glh_paragraph(page->terminal, GLH_DIM, "           ",
                      "Set %lu of %zu has the most: %s, %.1f times the mean, %s of them from %s.",
                      worst->set, count, glh_count(misses[worst->set]).text,
                      misses[worst->set] * count / total,
                      glh_percent(worst->misses / misses[worst->set]).text, worst->object->label);
}

static void print_timeline_of(const struct glh_page *page, size_t level)
{
    const GArray *timeline = page->profile->simulation->timeline;
    g_autofree double *rates = g_new0(double, timeline->len);
    double top = 0;
    for (guint i = 0; i < timeline->len; i++) {
        const uint64_t *levels = g_array_index(timeline, struct glh_sim_interval, i).levels;
        rates[i] = glh_ratio(glh_sum_from(levels, level + 1), glh_sum_from(levels, GLH_SIM_L1));
        top = MAX(top, rates[i]);
    }
    g_autofree char *lead = g_strjoin(" ", glh_cache_heads[level], glh_percent(top).text, NULL);
    print_strip(page->terminal, lead, rates, timeline->len, top);
}

void glh_section_explanation(const struct glh_page *page)
{
    print_causes(page, NULL);
    print_evictions(page, NULL);
    glh_heading(page->terminal, "Misses per cache set");
    print_sets_of(page, GLH_SIM_L1, NULL);
    print_sets_of(page, GLH_SIM_L2, NULL);
    const GPtrArray *objects = page->profile->simulation->objects;
    for (guint i = 0;
         i < MIN(objects->len, page->top > GLH_DEFAULT_TOP ? page->top : OBJECT_STRIPS); i++)
        print_sets_of(page, GLH_SIM_L1, ((const struct glh_sim_object *)objects->pdata[i])->object);
    glh_heading(page->terminal, "Misses per access over the run, each scaled to its highest");
    for (size_t level = 0; level < GLH_SIM_DRAM; level++)
        print_timeline_of(page, level);
}

void glh_section_simulated_object(const struct glh_terminal *terminal, const glh_profile *profile,
                                  const glh_object *object, guint top)
{
    if (!profile->simulation || !glh_simulation_object(profile->simulation, object))
        return;
    struct glh_page page = {terminal, profile, top};
    print_causes(&page, object);
    print_causes_by_code(&page, object);
    print_evictions(&page, object);
    glh_heading(terminal, "Its misses per cache set");
    print_sets_of(&page, GLH_SIM_L1, object);
    print_sets_of(&page, GLH_SIM_L2, object);
}
