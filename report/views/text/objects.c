/* The table of objects: the report's answer. */
#include "report/views/text/sections.h"
#include "util/error.h"

/* With this much room beside the widest name, type and site, the site and then the accessing lines
 * are columns. With less, they go under each row. */
enum { ROOM_FOR_SITE = 51, ROOM_FOR_LINES = 111, AMPLE_WIDTH = 32 };
enum { OBJECT_COLUMN = 3, BAR_WIDTH = 10, LINES_LISTED = 3 };

static void add_columns(glh_grid *grid, const glh_profile *profile)
{
    glh_add_cost_columns(grid, profile);
    glh_grid_column(grid, "Object", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "", GLH_COLUMN_WORD, 4);
    glh_grid_column(grid, "Type", GLH_COLUMN_TEXT, 2);
    glh_grid_column(grid, "Size", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Blocks", GLH_COLUMN_NUMBER, 3);
    glh_grid_column(grid, "In DRAM", GLH_COLUMN_NUMBER, 1);
    glh_grid_column(grid, "From", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "Used at", GLH_COLUMN_PROSE, 0);
}

static bool keeps_allocator_busy(const glh_profile *profile, const glh_object *object)
{
    return object->allocator_cost > 0.03 * profile->total.cost;
}

static void add_whereabouts(glh_grid *grid, const glh_profile *profile, const glh_object *object,
                            int room)
{
    g_autofree char *origin = glh_origin(object);
    g_autofree char *lines = glh_list_lines(object, LINES_LISTED - (room < ROOM_FOR_SITE));
    glh_grid_cell(grid, "%s", room >= ROOM_FOR_SITE ? origin : "");
    glh_grid_styled(grid, GLH_DIM, "%s", room >= ROOM_FOR_LINES ? lines : "");

    g_autoptr(GString) note = g_string_new(NULL);
    if (*origin && room < ROOM_FOR_SITE)
        g_string_append_printf(note, "%s%s", object->kind == GLH_OBJECT_HEAP ? "from " : "",
                               origin);
    if (*lines && room < ROOM_FOR_LINES)
        g_string_append_printf(note, "%sused at %s", note->len ? "; " : "", lines);
    if (keeps_allocator_busy(profile, object))
        g_string_append_printf(note, "%scosts the allocator %s", note->len ? "; " : "",
                               glh_cost(profile->source, object->allocator_cost).text);
    if (note->len)
        glh_grid_note(grid, room < ROOM_FOR_SITE ? 1 : OBJECT_COLUMN, GLH_DIM, "  %s", note->str);
}

static void add_data(glh_grid *grid, const glh_profile *profile, const glh_object *object, int room)
{
    glh_add_cost_cells(grid, profile, &object->costs, NULL);
    glh_grid_styled(grid, GLH_BOLD, "%s", object->name);
    glh_grid_bar(grid, object->costs.share, BAR_WIDTH);
    glh_grid_cell(grid, "%s", object->type ? object->type->name : "");
    glh_grid_cell(grid, "%s", object->size ? glh_size(object->size).text : "");
    glh_grid_cell(grid, "%s",
                  object->heap.allocations ? glh_count(object->heap.allocations).text : "");
    glh_grid_cell(grid, "%s", glh_residency(profile, &object->costs).text);
    add_whereabouts(grid, profile, object, room);
}

static void add_other(glh_grid *grid, const glh_profile *profile, const struct glh_costs *costs,
                      const char *name)
{
    glh_add_cost_cells(grid, profile, costs, NULL);
    glh_grid_styled(grid, GLH_DIM, *name == '(' ? "%s" : "(%s)", name);
    glh_grid_bar(grid, costs->share, BAR_WIDTH);
    glh_grid_skip(grid, 6);
}

static bool deserves_row(const struct glh_page *page, const glh_object *object)
{
    if (glh_object_is_data(object) && (page->top == G_MAXUINT || page->profile->total.cost <= 0 ||
                                       keeps_allocator_busy(page->profile, object)))
        return true;
    return object->costs.cost > 0 && !glh_is_negligible(page, &object->costs);
}

static void widen(int *width, const char *text)
{
    g_autofree char *printable = glh_printable(text);
    *width = MAX(*width, MIN(glh_text_width(printable), AMPLE_WIDTH));
}

static int room_beside_names(const struct glh_page *page)
{
    int name = 0, type = 0, site = 0;
    guint shown = 0;
    GLH_EACH_POINTER (const glh_object, object, page->profile->objects) {
        if (!deserves_row(page, object) || (glh_object_is_data(object) && shown++ >= page->top))
            continue;
        g_autofree char *origin = glh_origin(object);
        widen(&name, object->name);
        widen(&type, object->type ? object->type->name : "");
        widen(&site, origin);
    }
    return page->terminal->width - name - type - site;
}

void glh_section_objects(const struct glh_page *page)
{
    const glh_profile *profile = page->profile;
    g_autoptr(glh_grid) grid = glh_grid_new(page->terminal, 0);
    add_columns(grid, profile);
    struct glh_costs rest = {0};
    guint shown = 0, left_out = 0;
    int room = room_beside_names(page);
    GLH_EACH_POINTER (const glh_object, object, profile->objects) {
        if (!deserves_row(page, object) || (glh_object_is_data(object) && shown++ >= page->top)) {
            rest.cost += object->costs.cost;
            rest.share += object->costs.share;
            left_out += glh_object_is_data(object) || object->costs.cost > 0;
        } else if (glh_object_is_data(object)) {
            add_data(grid, profile, object, room);
        } else {
            add_other(grid, profile, &object->costs, object->name);
        }
    }
    g_autofree char *more = g_strdup_printf("%u more; --top=all", left_out);
    if (rest.cost > 0)
        add_other(grid, profile, &rest, more);
    else if (left_out)
        glh_grid_note(grid, OBJECT_COLUMN, GLH_DIM, "(%u more with no cost; --top=all)", left_out);
    glh_newline(page->terminal);
    glh_grid_print(grid);
}
