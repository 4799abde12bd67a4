/* The nodes of threads and pages. */
#include "report/analysis/numa/numa.h"

#include "report/views/text/sections.h"

enum { PAIRS_IN_BRIEF = 4 };

static char *list_pairs(const struct glh_numa *numa)
{
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < MIN(numa->pairs->len, PAIRS_IN_BRIEF); i++) {
        const struct glh_node_pair *pair = &g_array_index(numa->pairs, struct glh_node_pair, i);
        if (pair->cost >= 0.005 * numa->cost)
            g_string_append_printf(list, "%s%u>%u %.0f%%", i ? ", " : "", pair->cpu_node,
                                   pair->page_node, 100 * pair->cost / numa->cost);
    }
    return g_string_free(list, false);
}

static void print_heading(const struct glh_page *page, const struct glh_numa *numa)
{
    glh_heading(page->terminal, "NUMA: %s of the cost was in pages of another node",
                glh_percent(numa->remote_cost / numa->cost).text);
}

void glh_section_numa(const struct glh_page *page)
{
    const struct glh_numa *total = page->profile->numa;
    if (!total || !(total->cost > 0))
        return;
    print_heading(page, total);
    g_autoptr(glh_grid) grid = glh_grid_new(page->terminal, 0);
    glh_grid_column(grid, "Object", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "Remote", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Samples", GLH_COLUMN_NUMBER, 1);
    glh_grid_column(grid, "Thread's node>page's node", GLH_COLUMN_PROSE, 0);
    guint shown = 0;
    GLH_EACH_POINTER (const glh_object, object, page->profile->objects) {
        const struct glh_numa *numa = object->numa;
        if (!(numa->cost > 0) || !glh_object_is_data(object) ||
            glh_is_negligible(page, &object->costs) || shown++ >= page->top)
            continue;
        g_autofree char *pairs = list_pairs(numa);
        glh_grid_cell(grid, "%s", object->label);
        glh_grid_cell(grid, "%s", glh_percent(numa->remote_cost / numa->cost).text);
        glh_grid_cell(grid, "%s", glh_count(numa->samples).text);
        glh_grid_cell(grid, "%s", pairs);
    }
    if (shown && total->remote_cost > 0)
        glh_grid_print(grid);
}

void glh_section_numa_of(const struct glh_page *page, const glh_object *object)
{
    const struct glh_numa *numa = object->numa;
    if (!numa || !(numa->cost > 0))
        return;
    print_heading(page, numa);
    g_autoptr(glh_grid) grid = glh_grid_new(page->terminal, 0);
    glh_grid_column(grid, "Thread's node", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Page's node", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Cost", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Samples", GLH_COLUMN_NUMBER, 1);
    for (guint i = 0; i < MIN(numa->pairs->len, page->top); i++) {
        const struct glh_node_pair *pair = &g_array_index(numa->pairs, struct glh_node_pair, i);
        glh_grid_cell(grid, "%u", pair->cpu_node);
        glh_grid_cell(grid, "%u", pair->page_node);
        glh_grid_cell(grid, "%s", glh_percent(pair->cost / numa->cost).text);
        glh_grid_cell(grid, "%s", glh_count(pair->samples).text);
    }
    glh_grid_print(grid);
    g_autofree char *place = glh_place(numa->first_line);
    if (*place && numa->first_line_faulted)
        glh_paragraph(page->terminal, GLH_PLAIN, "", "Its pages were first touched at %s.", place);
}
