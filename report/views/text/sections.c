/* What several sections are made of. */
#include "report/views/text/sections.h"

void glh_add_cost_columns(glh_grid *grid, const glh_profile *profile)
{
    glh_grid_column(grid, glh_cost_head(profile->source), GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Share", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Margin", GLH_COLUMN_NUMBER, 0);
}

void glh_add_cost_cells(glh_grid *grid, const glh_profile *profile, const struct glh_costs *costs,
                        const glh_object *whole)
{
    double share = whole ? glh_ratio(costs->cost, whole->costs.cost) : costs->share;
    glh_grid_cell(grid, "%s", glh_cost(profile->source, costs->cost).text);
    glh_grid_styled(grid, glh_share_style(share), "%s", glh_percent(share).text);
    if (whole || profile->is_exact || costs->margin <= 0)
        glh_grid_skip(grid, 1);
    else
        glh_grid_styled(grid, GLH_DIM, "%s%.1f", glh_grid_terminal(grid)->unicode ? "±" : "+-",
                        MAX(100 * costs->margin, 0.1));
}

void glh_print_frames(const struct glh_page *page, const struct glh_location *leaf,
                      const struct glh_stack *stack)
{
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    glh_stack_expand(leaf, stack, frames);
    g_autoptr(glh_grid) grid = glh_grid_new(page->terminal, 4);
    glh_grid_column(grid, "", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "", GLH_COLUMN_WORD, 1);
    GLH_EACH_POINTER (const struct glh_location, frame, frames) {
        enum glh_style style = frame->is_system ? GLH_DIM : GLH_PLAIN;
        g_autofree char *place = frame->file     ? glh_place(frame)
                                 : frame->module ? g_path_get_basename(frame->module)
                                                 : g_strdup("");
        glh_grid_styled(grid, style, "%s", frame->function);
        glh_grid_styled(grid, style, "%s", place);
        glh_grid_styled(grid, GLH_DIM, "%s", frame->caller ? "(inlined)" : "");
    }
    glh_grid_print(grid);
}
