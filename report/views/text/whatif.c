/* Each change beside the present layout. */
#include "report/views/text/whatif.h"

#include "report/views/common/whatif_words.h"
#include "report/views/text/sections.h"

static void add_heads(glh_grid *grid, const char *first)
{
    glh_grid_column(grid, first, GLH_COLUMN_WORD, 0);
    glh_grid_column(grid, "L1 misses", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "L2 misses", GLH_COLUMN_NUMBER, 1);
    glh_grid_column(grid, "L3 misses", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "TLB misses", GLH_COLUMN_NUMBER, 2);
    glh_grid_column(grid, "Page faults", GLH_COLUMN_NUMBER, 3);
    glh_grid_column(grid, "Time", GLH_COLUMN_NUMBER, 0);
}

static void add_result(glh_grid *grid, const char *name, const struct glh_layout_result *result)
{
    glh_grid_cell(grid, "%s", name);
    for (enum glh_sim_level level = 0; level < GLH_SIM_DRAM; level++)
        glh_grid_cell(grid, "%s", glh_count((double)glh_misses_of(result, level)).text);
    glh_grid_cell(grid, "%s", glh_count((double)result->tlb_misses).text);
    glh_grid_cell(grid, "%s", glh_count((double)result->page_faults).text);
    glh_grid_cell(grid, "%s", glh_seconds(result->seconds).text);
}

static void print_edit(const struct glh_terminal *terminal, const struct glh_prediction *prediction)
{
    g_autofree char *edit = glh_whatif_edit(prediction);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(edit), "\n", -1);
    glh_newline(terminal);
    glh_paragraph(terminal, GLH_PLAIN, "   ", "The edit:");
    for (char **line = lines; *line; line++) {
        glh_print(terminal, GLH_ACCENT, "     %s", *line);
        glh_newline(terminal);
    }
}

static void print_prediction(const struct glh_terminal *terminal, const glh_whatif *whatif,
                             guint index)
{
    static const enum glh_style styles[] = {GLH_GOOD, GLH_WARNING, GLH_BAD};
    const struct glh_prediction *prediction =
        &g_array_index(whatif->predictions, struct glh_prediction, index);
    const glh_object *object =
        g_array_index(prediction->objects, struct glh_changed_object, 0).object;
    g_autofree char *verdict = glh_whatif_verdict(whatif, prediction),
                    *site = glh_place(object->site);
    glh_heading(terminal, "%u. %s", index + 1, prediction->change->option);
    glh_paragraph(terminal, styles[prediction->effect], "   ", "%s", verdict);
    glh_paragraph(terminal, GLH_PLAIN, "   ", "%s%s%s%s%s now holds up %s of the cycles.",
                  object->name, *site ? " (" : "", site, *site ? ")" : "",
                  prediction->objects->len > 1 ? " with its namesakes" : "",
                  glh_percent(prediction->share).text);
    if (prediction->doubt)
        glh_paragraph(terminal, GLH_WARNING, "   ", "%s", prediction->doubt);
    glh_newline(terminal);
    g_autoptr(glh_grid) grid = glh_grid_new(terminal, 3);
    add_heads(grid, whatif->is_part ? "Simulated part" : "Whole program");
    add_result(grid, "before", &whatif->present);
    add_result(grid, "after", &prediction->result);
    glh_grid_print(grid);
    if (prediction->effect == GLH_GAINS)
        print_edit(terminal, prediction);
}

void glh_view_whatif(const struct glh_terminal *terminal, const glh_whatif *whatif)
{
    glh_print_title(terminal, whatif->profile);
    glh_print_warnings(terminal, whatif->profile);
    if (!whatif->predictions->len) {
        glh_paragraph(terminal, GLH_PLAIN, "",
                      "No finding proposes a change of layout. Name one to try it; `glheap whatif "
                      "--help` lists them.");
        return;
    }
    for (guint i = 0; i < whatif->predictions->len; i++)
        print_prediction(terminal, whatif, i);
    g_autofree char *limits = glh_whatif_limits(whatif);
    glh_newline(terminal);
    glh_paragraph(terminal, GLH_DIM, "", "%s", limits);
}
