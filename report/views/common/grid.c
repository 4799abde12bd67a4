#include <math.h>
#include <string.h>

#include "report/symbols/lang/abbreviate.h"
#include "report/views/common/terminal_private.h"
#include "util/error.h"

/* Spare columns go before a name is cut below COMFORTABLE; after that it is cut down to LEAST.
 * Those with a `spare` up to VALUED stay until names are down to READABLE. A spare column of names
 * gets two thirds as much as the others. */
enum { GAP = 2, COMFORTABLE_WIDTH = 32, READABLE_WIDTH = 18, LEAST_WIDTH = 6, VALUED = 2 };

struct cell {
    const char *text;
    enum glh_style style;
    int hang; /* while it is printed: the indent of its further lines */
};

struct column {
    struct cell head;
    enum glh_column_kind kind;
    int spare;
    int widest; /* of the cells */
};

struct note {
    guint after_cells;
    int column;
    struct cell cell;
};

struct glh_grid {
    const struct glh_terminal *terminal;
    int indent;
    GArray *columns, *cells, *notes;
    GPtrArray *texts; /* owns them */
};

glh_grid *glh_grid_new(const struct glh_terminal *terminal, int indent)
{
    glh_grid *grid = g_new(glh_grid, 1);
    *grid = (glh_grid){
        .terminal = terminal,
        .indent = indent,
        .columns = g_array_new(false, false, sizeof(struct column)),
        .cells = g_array_new(false, false, sizeof(struct cell)),
        .notes = g_array_new(false, false, sizeof(struct note)),
        .texts = g_ptr_array_new_with_free_func(g_free),
    };
    return grid;
}

void glh_grid_free(glh_grid *grid)
{
    g_array_unref(grid->columns);
    g_array_unref(grid->cells);
    g_array_unref(grid->notes);
    g_ptr_array_unref(grid->texts);
    g_free(grid);
}

const struct glh_terminal *glh_grid_terminal(const glh_grid *grid)
{
    return grid->terminal;
}

static struct column *column_at(const glh_grid *grid, guint index)
{
    return &g_array_index(grid->columns, struct column, index);
}

static struct cell keep(glh_grid *grid, enum glh_style style, char *text)
{
    g_ptr_array_add(grid->texts, text);
    return (struct cell){text, style};
}

void glh_grid_column(glh_grid *grid, const char *head, enum glh_column_kind kind, int spare)
{
    struct column column = {keep(grid, GLH_DIM, glh_printable(head)), kind, spare};
    g_array_append_val(grid->columns, column);
}

static void add_cell(glh_grid *grid, enum glh_style style, char *text)
{
    struct column *column = column_at(grid, grid->cells->len % grid->columns->len);
    struct cell cell = keep(grid, style, text);
    int width = glh_text_width(text);
    column->widest = MAX(column->widest, width);
    g_array_append_val(grid->cells, cell);
}

void glh_grid_cell(glh_grid *grid, const char *format, ...)
{
    char *text;
    GLH_FORMAT_INTO(text, format);
    add_cell(grid, GLH_PLAIN, text);
}

void glh_grid_styled(glh_grid *grid, enum glh_style style, const char *format, ...)
{
    char *text;
    GLH_FORMAT_INTO(text, format);
    add_cell(grid, style, text);
}

void glh_grid_skip(glh_grid *grid, int cells)
{
    while (cells-- > 0)
        add_cell(grid, GLH_PLAIN, g_strdup(""));
}

void glh_grid_bar(glh_grid *grid, double fraction, int width)
{
    static const char *const parts[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    bool unicode = grid->terminal->unicode;
    long eighths = fraction > 0 ? lround(MIN(fraction, 1) * width * 8) : 0;
    GString *bar = g_string_new(NULL);
    for (; eighths >= (unicode ? 8 : 4); eighths -= 8)
        g_string_append(bar, unicode ? "█" : "#");
    if (unicode)
        g_string_append(bar, parts[eighths]);
    add_cell(grid, GLH_ACCENT, g_string_free(bar, false));
}

void glh_grid_note(glh_grid *grid, int column, enum glh_style style, const char *format, ...)
{
    while (grid->cells->len % grid->columns->len)
        glh_grid_skip(grid, 1);
    char *text;
    GLH_FORMAT_INTO(text, format);
    struct note note = {grid->cells->len, column, keep(grid, style, text)};
    g_array_append_val(grid->notes, note);
}

/* Fills `widths`, with no flexible column above `cap`, and returns whether a row then fits. */
static bool fits(const glh_grid *grid, const bool *dropped, int cap, int *widths)
{
    int total = grid->indent - GAP;
    for (guint i = 0; i < grid->columns->len; i++) {
        const struct column *column = column_at(grid, i);
        int width = MAX(column->widest, glh_text_width(column->head.text));
        if (column->kind >= GLH_COLUMN_NAME)
            width = MIN(width, column->spare ? cap * 2 / 3 : cap);
        widths[i] = dropped[i] || !column->widest ? 0 : width;
        total += widths[i] ? widths[i] + GAP : 0;
    }
    return total <= grid->terminal->width;
}

static bool drop_sparest(const glh_grid *grid, int least_spare, bool *dropped)
{
    int sparest = -1, most = least_spare;
    for (guint i = 0; i < grid->columns->len; i++) {
        if (!dropped[i] && column_at(grid, i)->spare >= most) {
            sparest = (int)i;
            most = column_at(grid, i)->spare;
        }
    }
    if (sparest >= 0)
        dropped[sparest] = true;
    return sparest >= 0;
}

/* A new array of the columns' widths; 0 for one that is left out. */
static int *lay_out(const glh_grid *grid)
{
    int *widths = g_new0(int, grid->columns->len);
    g_autofree bool *dropped = g_new0(bool, grid->columns->len);
    while (!fits(grid, dropped, COMFORTABLE_WIDTH, widths) &&
           drop_sparest(grid, VALUED + 1, dropped))
        continue;
    while (!fits(grid, dropped, READABLE_WIDTH, widths) && drop_sparest(grid, 1, dropped))
        continue;
    int cap = 2 * grid->terminal->width;
    while (!fits(grid, dropped, cap, widths) && cap > LEAST_WIDTH)
        cap--;
    return widths;
}

static char *shortened(const glh_grid *grid, enum glh_column_kind kind, const char *whole,
                       int width)
{
    const char *dots = grid->terminal->unicode ? "…" : "..";
    /* A name is cut in the middle, which keeps some of its class. */
    bool is_plain_name = kind == GLH_COLUMN_NAME && !strchr(whole, '<');
    g_autofree char *brief = is_plain_name ? NULL : glh_abbreviate_to(whole, width, dots);
    whole = brief ?: whole;
    int whole_width = glh_text_width(whole), kept = width - glh_text_width(dots);
    if (whole_width <= width)
        return g_strdup(whole);
    int tail_width = kind == GLH_COLUMN_NAME ? kept * 3 / 5 : 0;
    const char *head_end = glh_text_advance(whole, kept - tail_width);
    const char *tail = glh_text_advance(whole, whole_width - tail_width);
    if (glh_text_width(tail) > tail_width)
        tail = g_utf8_next_char(tail);
    return g_strdup_printf("%.*s%s%s", (int)(head_end - whole), whole, dots, tail);
}

/* What a cell shows on this line. Leaves it the rest; indented prose hangs further in. */
static char *take_part(const glh_grid *grid, enum glh_column_kind kind, struct cell *cell,
                       int width)
{
    if (kind != GLH_COLUMN_PROSE) {
        char *part = shortened(grid, kind, cell->text, width);
        cell->text = "";
        return part;
    }
    int hang = cell->hang, indent = (int)strspn(cell->text, " ");
    if (indent)
        cell->hang = MIN(indent + 2 * GAP, width / 2);
    g_autofree char *line = glh_take_line(&cell->text, width - hang);
    return g_strdup_printf("%*s%s", *line ? hang : 0, "", line);
}

/* Returns whether a cell has more for another line. */
static bool print_line(const glh_grid *grid, const int *widths, struct cell *cells, guint count)
{
    bool more = false;
    int blanks = grid->indent; /* held back, so that no line ends in any */
    for (guint i = 0; i < count; i++) {
        if (!widths[i])
            continue;
        enum glh_column_kind kind = column_at(grid, i)->kind;
        g_autofree char *part = take_part(grid, kind, &cells[i], widths[i]);
        int slack = widths[i] - glh_text_width(part);
        int before = kind == GLH_COLUMN_NUMBER ? slack : 0;
        blanks += before;
        if (*part) {
            fprintf(grid->terminal->stream, "%*s", blanks, "");
            glh_put(grid->terminal, cells[i].style, part);
            blanks = 0;
        }
        blanks += slack - before + GAP;
        more |= *cells[i].text != '\0';
    }
    glh_newline(grid->terminal);
    return more;
}

static void print_row(const glh_grid *grid, const int *widths, const struct cell *row, guint count)
{
    g_autofree struct cell *rest = g_memdup2(row, count * sizeof *row);
    while (print_line(grid, widths, rest, count))
        continue;
}

static void print_heads(const glh_grid *grid, const int *widths)
{
    g_autofree struct cell *heads = g_new(struct cell, grid->columns->len);
    bool any = false;
    for (guint i = 0; i < grid->columns->len; i++) {
        heads[i] = column_at(grid, i)->head;
        any |= widths[i] && *heads[i].text;
    }
    if (any)
        print_row(grid, widths, heads, grid->columns->len);
}

static void print_note(const glh_grid *grid, const int *widths, const struct note *note)
{
    int indent = grid->indent;
    for (int i = 0; i < note->column; i++)
        indent += widths[i] ? widths[i] + GAP : 0;
    int blanks = (int)strspn(note->cell.text, " ");
    g_autofree char *lead = g_strnfill(MIN(indent + blanks, grid->terminal->width * 2 / 3), ' ');
    glh_put_wrapped(grid->terminal, note->cell.style, lead, note->cell.text + blanks);
}

void glh_grid_print(const glh_grid *grid)
{
    g_autofree int *widths = lay_out(grid);
    print_heads(grid, widths);
    const struct note *notes = (void *)grid->notes->data;
    for (guint done = 0, note = 0;;) {
        for (; note < grid->notes->len && notes[note].after_cells <= done; note++)
            print_note(grid, widths, &notes[note]);
        guint count = MIN(grid->columns->len, grid->cells->len - done);
        if (!count)
            return;
        print_row(grid, widths, &g_array_index(grid->cells, struct cell, done), count);
        done += count;
    }
}
