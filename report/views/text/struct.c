/* A struct as pahole draws it, with each member's cost beside it. */
#include <inttypes.h>
#include <string.h>

#include "report/analysis/profile/layout.h"
#include "report/views/text/sections.h"

enum { INDENT = 2, BAR_WIDTH = 10 };

struct drawing {
    const glh_profile *profile;
    const glh_object *object;
    glh_grid *grid;
};

static void add_cost(const struct drawing *drawing, double cost)
{
    if (cost <= 0) {
        glh_grid_skip(drawing->grid, 3);
        return;
    }
    double share = glh_ratio(cost, drawing->object->costs.cost);
    glh_grid_cell(drawing->grid, "%s", glh_cost(drawing->profile->source, cost).text);
    glh_grid_styled(drawing->grid, glh_share_style(share), "%s", glh_percent(share).text);
    glh_grid_bar(drawing->grid, share, BAR_WIDTH);
}

static void add_member(const struct drawing *drawing, const struct glh_layout_row *row, int indent)
{
    g_autofree char *declaration = glh_member_declaration(row->member);
    if (row->kind == GLH_LAYOUT_OPEN && g_str_has_suffix(declaration, " {...}"))
        declaration[strlen(declaration) - strlen(" {...}")] = '\0';
    glh_grid_styled(drawing->grid, row->cost > 0 ? GLH_BOLD : GLH_PLAIN, "%*s%s%s", indent, "",
                    declaration, row->kind == GLH_LAYOUT_OPEN ? " {" : ";");
    if (row->member->bits)
        glh_grid_cell(drawing->grid, "%" PRIu64 ":%u", row->offset, row->member->bit_offset);
    else
        glh_grid_cell(drawing->grid, "%" PRIu64, row->offset);
    glh_grid_cell(drawing->grid, "%" PRIu64, row->bytes);
    if (row->overlaps && row->cost > 0) {
        glh_grid_skip(drawing->grid, 1);
        glh_grid_styled(drawing->grid, GLH_DIM, "as above");
        glh_grid_skip(drawing->grid, 1);
    } else {
        add_cost(drawing, row->cost);
    }
}

static void add_row(const struct drawing *drawing, const struct glh_layout_row *row)
{
    int indent = (row->depth + 1) * INDENT;
    if (row->member) {
        add_member(drawing, row, indent);
    } else if (row->kind == GLH_LAYOUT_CLOSE) {
        glh_grid_note(drawing->grid, 0, GLH_PLAIN, "%*s};", indent, "");
    } else if (row->kind == GLH_LAYOUT_BOUNDARY) {
        g_autofree char *ago = g_strdup_printf(" was %" PRIu64 " bytes ago", row->bytes);
        glh_grid_note(drawing->grid, 0, GLH_ACCENT,
                      "%*s/* --- cache line %" PRIu64 " boundary (%" PRIu64 " bytes)%s --- */",
                      indent, "", row->offset / drawing->profile->line_bytes, row->offset,
                      row->bytes ? ago : "");
    } else {
        glh_grid_note(drawing->grid, 0, GLH_WARNING, "%*s/* %" PRIu64 "-byte %s */", indent, "",
                      row->bytes, row->kind == GLH_LAYOUT_HOLE ? "hole" : "padding");
    }
}

static void add_unplaced(const struct drawing *drawing)
{
    GLH_EACH_POINTER (const struct glh_group, group, drawing->object->fields) {
        if (group->field)
            continue;
        glh_grid_styled(drawing->grid, GLH_DIM, "%s", group->name);
        glh_grid_skip(drawing->grid, 2);
        add_cost(drawing, group->costs.cost);
    }
}

static void print_heading(const struct glh_page *page, uint64_t bytes, const GArray *rows)
{
    uint64_t unused = 0, lines = glh_lines_in(bytes, page->profile->line_bytes);
    GLH_EACH (struct glh_layout_row, row, rows)
        if (!row->depth && (row->kind == GLH_LAYOUT_HOLE || row->kind == GLH_LAYOUT_PADDING))
            unused += row->bytes;
    g_autofree char *waste = g_strdup_printf(" (%" PRIu64 " unused)", unused);
    glh_heading(page->terminal, "Layout: %" PRIu64 " bytes%s, %" PRIu64 " cache line%s", bytes,
                unused ? waste : "", lines, glh_plural(lines));
}

void glh_section_layout(const struct glh_page *page, const glh_object *object)
{
    g_autoptr(GArray) rows = glh_layout_of(object, page->profile->line_bytes);
    if (!rows->len)
        return;
    g_autoptr(glh_grid) grid = glh_grid_new(page->terminal, 0);
    glh_grid_column(grid, "", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "Offset", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Size", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, glh_cost_head(page->profile->source), GLH_COLUMN_NUMBER, 1);
    glh_grid_column(grid, "Share", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "", GLH_COLUMN_WORD, 2);
    const struct drawing drawing = {page->profile, object, grid};
    glh_grid_note(grid, 0, GLH_PLAIN, "%s {", object->type->name);
    GLH_EACH (struct glh_layout_row, row, rows)
        add_row(&drawing, row);
    glh_grid_note(grid, 0, GLH_PLAIN, "};");
    add_unplaced(&drawing);
    print_heading(page, object->type->bytes, rows);
    glh_grid_print(grid);
    if (object->costs.cost > 0 && !glh_source(page->profile->source)->counts_faults)
        glh_paragraph(page->terminal, GLH_DIM, "",
                      "The member that is touched first pays for its whole cache line.");
}
