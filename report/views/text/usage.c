/* How an object is used. */
#include "report/views/common/usage_words.h"
#include "report/views/text/sections.h"

void glh_section_usage(const struct glh_terminal *terminal, const glh_object *object)
{
    if (!object->usage)
        return;
    glh_heading(terminal, "How it is used");
    g_autofree char *element = glh_describe_element(object);
    if (element)
        glh_paragraph(terminal, GLH_PLAIN, "  ", "%s", element);
    g_autoptr(glh_grid) grid = glh_grid_new(terminal, 2);
    glh_grid_column(grid, "Of it", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Loop at", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "Pattern", GLH_COLUMN_PROSE, 0);
    GLH_EACH_POINTER (struct glh_use, use, object->usage->uses) {
        g_autofree char *place = glh_place(use->line), *pattern = glh_describe_pattern(use);
        g_autofree char *members = glh_describe_members(use, object);
        glh_grid_cell(grid, "%s", glh_percent(glh_ratio(use->cost, object->costs.cost)).text);
        glh_grid_cell(grid, "%s", place);
        glh_grid_cell(grid, "%s", pattern);
        if (members)
            glh_grid_note(grid, 2, GLH_PLAIN, "%s", members);
    }
    glh_grid_print(grid);
}
