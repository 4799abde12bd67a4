/* The cost by type, field, line, function, thread, phase and rank. */
#include <inttypes.h>

#include "report/views/text/sections.h"

enum { ITEMS_LISTED = 3, BAR_WIDTH = 10 };

const char *const glh_grouping_heads[GLH_GROUPING_COUNT] = {
    [GLH_BY_TYPE] = "Type",         [GLH_BY_FIELD] = "Field",   [GLH_BY_LINE] = "Line",
    [GLH_BY_FUNCTION] = "Function", [GLH_BY_THREAD] = "Thread", [GLH_BY_PHASE] = "Phase",
    [GLH_BY_RANK] = "Rank",
};

struct table {
    const struct glh_page *page;
    enum glh_grouping grouping;
    const glh_object *whole; /* or NULL for the profile */
    glh_grid *grid;
};

static void add_columns(const struct table *table)
{
    static const char *const details[GLH_GROUPING_COUNT] = {
        [GLH_BY_TYPE] = "Bytes",    [GLH_BY_FIELD] = "Offset",
        [GLH_BY_LINE] = "Function", [GLH_BY_FUNCTION] = "Hottest at",
        [GLH_BY_THREAD] = "ID",     [GLH_BY_PHASE] = "When",
        [GLH_BY_RANK] = "",
    };
    bool is_code = table->grouping == GLH_BY_LINE || table->grouping == GLH_BY_FUNCTION;
    glh_add_cost_columns(table->grid, table->page->profile);
    glh_grid_column(table->grid, glh_grouping_heads[table->grouping], GLH_COLUMN_NAME, 0);
    glh_grid_column(table->grid, "", GLH_COLUMN_WORD, 4);
    glh_grid_column(table->grid, details[table->grouping],
                    is_code ? GLH_COLUMN_NAME : GLH_COLUMN_NUMBER,
                    table->grouping == GLH_BY_THREAD ? 1 : 3);
    glh_grid_column(table->grid, "In DRAM", GLH_COLUMN_NUMBER, 2);
    glh_grid_column(table->grid, table->whole ? "Fields" : "Objects", GLH_COLUMN_PROSE, 0);
}

static char *span_of(const glh_profile *profile, const struct glh_group *phase)
{
    if (glh_source(profile->source)->is_simulated || !phase->costs.samples)
        return g_strdup("");
    return g_strdup_printf("%.2f to %.2f s", phase->first_ns / 1e9, phase->last_ns / 1e9);
}

static char *detail_of(const struct table *table, const struct glh_group *group)
{
    if (table->grouping == GLH_BY_TYPE && group->type)
        return g_strdup_printf("%" PRIu64, group->type->bytes);
    if (table->grouping == GLH_BY_FIELD && group->field)
        return g_strdup_printf("%" PRIu64, group->field->offset);
    if (table->grouping == GLH_BY_LINE && group->location && group->location->file)
        return g_strdup(group->location->function);
    if (table->grouping == GLH_BY_FUNCTION && group->location && group->location->file)
        return glh_place(group->location);
    if (table->grouping == GLH_BY_THREAD)
        return g_strdup_printf("%" PRIu64, group->number);
    return table->grouping == GLH_BY_PHASE ? span_of(table->page->profile, group) : g_strdup("");
}

static bool has_data(const struct glh_group *group)
{
    GLH_EACH (struct glh_object_cost, object_cost, group->object_costs)
        if (glh_object_is_data(object_cost->object))
            return true;
    return false;
}

/* A server's processes all have one name. */
static char *label_of(const struct table *table, const struct glh_group *group)
{
    if (table->grouping != GLH_BY_THREAD || table->page->profile->processes->len == 1)
        return g_strdup(group->name);
    return g_strdup_printf("%s [%" PRIu64 "]", group->name, group->process->pid);
}

static void add_group(const struct table *table, const struct glh_group *group)
{
    const glh_profile *profile = table->page->profile;
    const struct glh_costs *whole = table->whole ? &table->whole->costs : &profile->total;
    g_autofree char *detail = detail_of(table, group);
    g_autofree char *parts =
        table->grouping == GLH_BY_LINE
            ? glh_list_access_rows(group->access_rows, table->whole, ITEMS_LISTED)
            : glh_list_object_costs(group->object_costs, ITEMS_LISTED);
    glh_add_cost_cells(table->grid, profile, &group->costs, table->whole);
    g_autofree char *name = label_of(table, group);
    glh_grid_styled(table->grid, *name == '(' ? GLH_DIM : GLH_BOLD, "%s", name);
    glh_grid_bar(table->grid, glh_ratio(group->costs.cost, whole->cost), BAR_WIDTH);
    glh_grid_cell(table->grid, "%s", detail);
    glh_grid_cell(table->grid, "%s",
                  has_data(group) ? glh_residency(profile, &group->costs).text : "");
    glh_grid_cell(table->grid, "%s", parts);
}

static void print_table(const struct glh_page *page, enum glh_grouping grouping,
                        const GPtrArray *groups, const glh_object *whole)
{
    g_autoptr(glh_grid) grid = glh_grid_new(page->terminal, 0);
    struct table table = {page, grouping, whole, grid};
    add_columns(&table);
    struct glh_costs rest = {0};
    for (guint i = 0; i < groups->len; i++) {
        const struct glh_group *group = groups->pdata[i];
        if (i < page->top) {
            add_group(&table, group);
        } else {
            rest.cost += group->costs.cost;
            rest.share += group->costs.share;
        }
    }
    if (groups->len > page->top) {
        glh_add_cost_cells(grid, page->profile, &rest, whole);
        glh_grid_styled(grid, GLH_DIM, "(%u more)", groups->len - page->top);
    }
    glh_grid_print(grid);
}

void glh_section_lines_of(const struct glh_page *page, const glh_object *object)
{
    if (!object->lines->len)
        return;
    glh_heading(page->terminal, "Accessed at");
    print_table(page, GLH_BY_LINE, object->lines, object);
    glh_section_group_levels(page, "Line", object->lines);
}

void glh_section_phases(const struct glh_page *page)
{
    const GPtrArray *phases = page->profile->groups[GLH_BY_PHASE];
    if (phases->len < 2)
        return;
    glh_heading(page->terminal, "Phases (--phase shows each, --phase=NAME one)");
    print_table(page, GLH_BY_PHASE, phases, NULL);
}

static void print_no_groups(const struct glh_terminal *terminal, enum glh_grouping grouping)
{
    glh_paragraph(terminal, GLH_PLAIN, "", "%s",
                  grouping == GLH_BY_PHASE
                      ? "The program marked no phases; call glheap_phase(\"name\") from glheap.h."
                  : grouping == GLH_BY_RANK
                      ? "There is only one rank; name the files of all of them."
                      : "Nothing was sampled.");
}

void glh_view_groups(const struct glh_terminal *terminal, const glh_profile *profile,
                     enum glh_grouping grouping, guint top)
{
    const struct glh_page page = {terminal, profile, top};
    glh_newline(terminal);
    if (!profile->groups[grouping]->len) {
        print_no_groups(terminal, grouping);
        return;
    }
    print_table(&page, grouping, profile->groups[grouping], NULL);
    glh_section_group_levels(&page, glh_grouping_heads[grouping], profile->groups[grouping]);
    if (grouping == GLH_BY_THREAD)
        glh_section_thread_instructions(&page);
    if (grouping == GLH_BY_RANK)
        glh_section_imbalance(&page);
}

static void print_phase(const struct glh_page *page, const struct glh_group *phase)
{
    enum glh_source source = page->profile->source;
    g_autofree char *span = span_of(page->profile, phase);
    glh_heading(page->terminal, "Phase %s: %s of the cost%s%s", phase->name,
                glh_percent(phase->costs.share).text, *span ? ", from " : "", span);
    g_autoptr(glh_grid) grid = glh_grid_new(page->terminal, 0);
    glh_grid_column(grid, glh_cost_head(source), GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Of phase", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Object", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "", GLH_COLUMN_WORD, 2);
    glh_grid_column(grid, "From", GLH_COLUMN_NAME, 1);
    for (guint i = 0; i < MIN(phase->object_costs->len, page->top); i++) {
        const struct glh_object_cost *object_cost =
            &g_array_index(phase->object_costs, struct glh_object_cost, i);
        g_autofree char *site = glh_place(object_cost->object->site);
        glh_grid_cell(grid, "%s", glh_cost(source, object_cost->cost).text);
        glh_grid_cell(grid, "%s",
                      glh_percent(glh_ratio(object_cost->cost, phase->costs.cost)).text);
        glh_grid_styled(grid, glh_object_is_data(object_cost->object) ? GLH_BOLD : GLH_DIM, "%s",
                        object_cost->object->name);
        glh_grid_bar(grid, glh_ratio(object_cost->cost, phase->costs.cost), BAR_WIDTH);
        glh_grid_cell(grid, "%s", site);
    }
    glh_grid_print(grid);
}

void glh_view_phases(const struct glh_terminal *terminal, const glh_profile *profile, guint top)
{
    const struct glh_page page = {terminal, profile, top};
    if (!profile->groups[GLH_BY_PHASE]->len)
        glh_view_groups(terminal, profile, GLH_BY_PHASE, top);
    GLH_EACH_POINTER (const struct glh_group, phase, profile->groups[GLH_BY_PHASE])
        print_phase(&page, phase);
}

void glh_section_imbalance(const struct glh_page *page)
{
    enum glh_source source = page->profile->source;
    g_autoptr(glh_grid) grid = glh_grid_new(page->terminal, 0);
    glh_grid_column(grid, "Object", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "Imbalance", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Mean", GLH_COLUMN_NUMBER, 1);
    glh_grid_column(grid, "Most", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "on", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "Least", GLH_COLUMN_NUMBER, 2);
    glh_grid_column(grid, "on", GLH_COLUMN_NAME, 3);
    guint shown = 0;
    GLH_EACH_POINTER (const glh_object, object, page->profile->objects) {
        const struct glh_imbalance *spread = &object->imbalance;
        if (shown == page->top || !glh_object_is_data(object) || spread->most <= 0 ||
            glh_is_negligible(page, &object->costs))
            continue;
        glh_grid_cell(grid, "%s", object->label);
        glh_grid_styled(grid, spread->ratio >= 1.25 ? GLH_WARNING : GLH_PLAIN, "%.2fx",
                        spread->ratio);
        glh_grid_cell(grid, "%s", glh_cost(source, spread->mean).text);
        glh_grid_cell(grid, "%s", glh_cost(source, spread->most).text);
        glh_grid_cell(grid, "%s", spread->heaviest ? spread->heaviest->name : "");
        glh_grid_cell(grid, "%s", glh_cost(source, spread->least).text);
        glh_grid_cell(grid, "%s", spread->lightest ? spread->lightest->name : "");
        shown++;
    }
    if (shown) {
        glh_heading(page->terminal, "Imbalance between ranks: the heaviest's cost over the mean");
        glh_grid_print(grid);
    }
}
