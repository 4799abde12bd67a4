/* What a pool or a shared segment holds, by the types and variables that its accesses show. */
#include "report/views/text/sections.h"

enum { TYPES_IN_BRIEF = 8, POOLS_IN_BRIEF = 2, VARIABLES_LISTED = 3, FIELDS_LISTED = 2 };

static const double least_share = 0.05;

static char *list_variables(const glh_object *pool, const struct glh_group *type)
{
    GString *list = g_string_new(NULL);
    guint listed = 0;
    GLH_EACH_POINTER (const struct glh_group, variable, pool->variables) {
        double part = glh_ratio(variable->costs.cost, type->costs.cost);
        if (variable->type != type->type || *variable->name == '(' || part < least_share ||
            listed++ >= VARIABLES_LISTED)
            continue;
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", variable->name);
        if (part < 1 - least_share)
            g_string_append_printf(list, " %.0f%%", 100 * part);
    }
    return g_string_free(list, false);
}

void glh_section_contents_of(const struct glh_page *page, const glh_object *object, guint most)
{
    if (!object->types->len)
        return;
    glh_heading(page->terminal, "What %s holds, by its accesses", object->label);
    g_autoptr(glh_grid) grid = glh_grid_new(page->terminal, 0);
    glh_add_cost_columns(grid, page->profile);
    glh_grid_column(grid, "Type", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "Through", GLH_COLUMN_PROSE, 0);
    glh_grid_column(grid, "Fields", GLH_COLUMN_PROSE, 1);
    for (guint i = 0; i < MIN(object->types->len, most); i++) {
        const struct glh_group *type = object->types->pdata[i];
        g_autofree char *variables = list_variables(object, type),
                        *fields = glh_list_access_rows(type->access_rows, object, FIELDS_LISTED);
        glh_add_cost_cells(grid, page->profile, &type->costs, object);
        glh_grid_styled(grid, type->type ? GLH_BOLD : GLH_DIM, "%s", type->name);
        glh_grid_cell(grid, "%s", variables);
        glh_grid_cell(grid, "%s", fields);
    }
    if (object->types->len > most)
        glh_grid_note(grid, 3, GLH_DIM, "(%u more)", object->types->len - most);
    glh_grid_print(grid);
}

void glh_section_contents(const struct glh_page *page)
{
    guint shown = 0;
    GLH_EACH_POINTER (const glh_object, object, page->profile->objects)
        if (object->is_pool && object->costs.share >= least_share && shown++ < POOLS_IN_BRIEF)
            glh_section_contents_of(page, object, MIN(page->top, TYPES_IN_BRIEF));
}
