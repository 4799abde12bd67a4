/* What --calls counted. */
#include "report/views/text/sections.h"

static glh_grid *grid_with(const struct glh_page *page, const char *name, const char *const *heads)
{
    glh_grid *grid = glh_grid_new(page->terminal, 0);
    glh_grid_column(grid, name, GLH_COLUMN_NAME, 0);
    for (int i = 0; heads[i]; i++)
        glh_grid_column(grid, heads[i], GLH_COLUMN_NUMBER, i);
    return grid;
}

static void add_count(glh_grid *grid, uint64_t count)
{
    glh_grid_cell(grid, "%s", glh_count(count).text);
}

static void add_share(glh_grid *grid, uint64_t part, uint64_t whole)
{
    glh_grid_cell(grid, "%s", whole ? glh_percent(glh_ratio(part, whole)).text : "-");
}

static void add_code(glh_grid *grid, const glh_simulation *simulation, const char *name,
                     const struct glh_events *events)
{
    glh_grid_cell(grid, "%s", name);
    glh_grid_cell(grid, "%s", glh_exact(events->executed).text);
    add_count(grid, events->i1_misses);
    add_count(grid, events->branches);
    add_share(grid, events->taken, events->branches);
    glh_grid_cell(grid, "%s",
                  simulation->has_predictions
                      ? glh_count(events->mispredicted + events->indirect_mispredicted).text
                      : "");
}

static void add_line(glh_grid *grid, const glh_simulation *simulation, const char *name,
                     const struct glh_events *events)
{
    add_code(grid, simulation, name, events);
    add_count(grid, glh_sum_from(events->reads, GLH_SIM_L1));
    add_count(grid, glh_sum_from(events->writes, GLH_SIM_L1));
}

static void print_lines(const struct glh_page *page, const glh_simulation *simulation)
{
    g_autoptr(glh_grid) grid =
        grid_with(page, "Line",
                  (const char *[]){"Instructions", "I1 misses", "Branches", "Taken", "Mispredicted",
                                   "Reads", "Writes", NULL});
    add_line(grid, simulation, "(all)", &simulation->total);
    for (guint i = 0; i < MIN(simulation->lines->len, page->top); i++) {
        const struct glh_sim_code *line = simulation->lines->pdata[i];
        g_autofree char *place = glh_place(line->location);
        add_line(grid, simulation, place, &line->events);
    }
    glh_heading(page->terminal, "Instructions and conditional branches");
    glh_grid_print(grid);
}

static void print_functions(const struct glh_page *page, const glh_simulation *simulation)
{
    g_autoptr(glh_grid) grid =
        grid_with(page, "Function",
                  (const char *[]){"Calls", "Cycles with callees", "Own",
                                   "Instructions with callees", "Own", NULL});
    for (guint i = 0; i < MIN(simulation->functions->len, page->top); i++) {
        const struct glh_sim_function *function = simulation->functions->pdata[i];
        glh_grid_cell(grid, "%s", function->location->function);
        glh_grid_cell(grid, "%s", glh_exact(function->calls).text);
        add_share(grid, function->inclusive_cycles, simulation->total.cycles);
        add_share(grid, function->own.cycles, simulation->total.cycles);
        add_count(grid, function->inclusive_executed);
        add_count(grid, function->own.executed);
    }
    glh_heading(page->terminal, "Calls and their inclusive cost");
    glh_grid_print(grid);
}

void glh_section_thread_instructions(const struct glh_page *page)
{
    const glh_simulation *simulation = page->profile->simulation;
    if (!simulation || !simulation->threads->len)
        return;
    g_autoptr(glh_grid) grid = grid_with(
        page, "Thread",
        (const char *[]){"Instructions", "I1 misses", "Branches", "Taken", "Mispredicted", NULL});
    for (guint i = 0; i < MIN(simulation->threads->len, page->top); i++) {
        const struct glh_sim_thread *thread = simulation->threads->pdata[i];
        g_autofree char *name =
            g_strdup_printf("%s %" G_GUINT64_FORMAT, thread->group->name, thread->group->number);
        add_code(grid, simulation, name, &thread->events);
    }
    glh_heading(page->terminal, "Instructions by thread");
    glh_grid_print(grid);
}

static void print_operations(const struct glh_page *page, const glh_simulation *simulation)
{
    g_autoptr(glh_grid) grid =
        grid_with(page, "Operand", (const char *[]){"Loads", "Stores", "Arithmetic", NULL});
    GLH_EACH_POINTER (struct glh_sim_operations, type, simulation->operations) {
        glh_grid_cell(grid, "%s", type->type);
        glh_grid_cell(grid, "%s", glh_exact(type->loads).text);
        glh_grid_cell(grid, "%s", glh_exact(type->stores).text);
        glh_grid_cell(grid, "%s", glh_exact(type->arithmetic).text);
    }
    glh_heading(page->terminal, "Valgrind's operations, by kind (integer, float, vector) and bits");
    glh_grid_print(grid);
}

void glh_section_calls(const struct glh_page *page)
{
    const glh_simulation *simulation = page->profile->simulation;
    if (simulation->has_instructions)
        print_lines(page, simulation);
    if (simulation->has_calls)
        print_functions(page, simulation);
    if (simulation->threads->len > 1)
        glh_section_thread_instructions(page);
    if (simulation->operations->len)
        print_operations(page, simulation);
}
