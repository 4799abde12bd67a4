/* `glheap annotate`: the source, with its costs. */
#include <string.h>

#include "report/views/text/annotate_private.h"

enum { TAB_WIDTH = 8, SOURCE_COLUMN = GLH_MARK_COLUMNS + 1, MOST_LINE_BYTES = 500 };

/* A source file, or all the code that has none. */
struct file {
    const char *name; /* interned; or NULL */
    double cost, rank;
    GPtrArray *marks;
    guint shown; /* of the marks */
};

static void free_file(void *data)
{
    g_ptr_array_unref(((struct file *)data)->marks);
    g_free(data);
}

static int by_file_cost(const void *one, const void *other)
{
    const struct file *a = *(struct file *const *)one, *b = *(struct file *const *)other;
    return GLH_ORDER(b->rank, a->rank);
}

static GPtrArray *files_of(const GPtrArray *marks)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(free_file);
    g_autoptr(GHashTable) index = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < marks->len; i++) {
        struct glh_mark *mark = marks->pdata[i];
        const char *name = mark->location->line ? mark->location->file : NULL;
        struct file *file = g_hash_table_lookup(index, name);
        if (!file) {
            file = g_new(struct file, 1);
            *file = (struct file){.name = name, .marks = g_ptr_array_new()};
            g_hash_table_insert(index, (void *)name, file);
            g_ptr_array_add(files, file);
        }
        file->shown += mark->is_shown;
        file->cost += mark->cost;
        file->rank += mark->rank;
        g_ptr_array_add(file->marks, mark);
    }
    g_ptr_array_sort(files, by_file_cost);
    return files;
}

static char *with_tabs_expanded(const char *line)
{
    GString *text = g_string_new(NULL);
    for (int column = 0; *line; line++) {
        do {
            g_string_append_c(text, *line == '\t' ? ' ' : *line);
            column++;
        } while (*line == '\t' && column % TAB_WIDTH);
    }
    return g_strchomp(g_string_free(text, false));
}

static glh_grid *new_grid(const struct glh_annotator *annotator)
{
    glh_grid *grid = glh_mark_grid(annotator);
    glh_grid_column(grid, "Line", GLH_COLUMN_NUMBER, 0);
    return grid;
}

/* For lines whose source is not at hand. */
static void print_figures(const struct glh_annotator *annotator, const struct file *file)
{
    g_autoptr(glh_grid) grid = new_grid(annotator);
    glh_grid_column(grid, "Function", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "Objects", GLH_COLUMN_PROSE, 0);
    GLH_EACH_POINTER (const struct glh_mark, mark, file->marks) {
        if (!mark->is_shown)
            continue;
        g_autofree char *description = glh_describe_mark(mark);
        glh_add_mark_cells(annotator, grid, mark);
        if (file->name)
            glh_grid_cell(grid, "%u", mark->location->line);
        else
            glh_grid_skip(grid, 1);
        glh_grid_cell(grid, "%s", mark->location->function);
        glh_grid_styled(grid, GLH_ACCENT, "%s", description);
    }
    glh_grid_print(grid);
}

static void add_line(const struct glh_annotator *annotator, glh_grid *grid,
                     const struct glh_source_text *text, uint64_t number,
                     const struct glh_mark *mark)
{
    g_autofree char *line =
        with_tabs_expanded(number <= text->line_count ? text->lines[number - 1] : "");
    glh_add_mark_cells(annotator, grid, mark);
    glh_grid_styled(grid, GLH_DIM, "%" G_GUINT64_FORMAT, number);
    glh_grid_styled(grid, mark ? GLH_BOLD : GLH_PLAIN, "%.*s", MOST_LINE_BYTES, line);
    g_autofree char *description = mark ? glh_describe_mark(mark) : NULL;
    if (description && *description) {
        int indent = MIN((int)strspn(line, " "), annotator->terminal->width / 4);
        glh_grid_note(grid, SOURCE_COLUMN, GLH_ACCENT, "%*s^ %s", indent, "", description);
    }
}

static void print_source(const struct glh_annotator *annotator, const struct file *file,
                         const struct glh_source_text *text)
{
    g_autoptr(glh_grid) grid = new_grid(annotator);
    glh_grid_column(grid, "", GLH_COLUMN_PROSE, 0);
    g_autoptr(GHashTable) marks = g_hash_table_new(NULL, NULL);
    GLH_EACH_POINTER (struct glh_mark, mark, file->marks)
        g_hash_table_insert(marks, GUINT_TO_POINTER(mark->location->line), mark);
    uint64_t next = 1, context = annotator->wanted->context;
    GLH_EACH_POINTER (const struct glh_mark, mark, file->marks) {
        uint64_t line = mark->location->line;
        if (!mark->is_shown)
            continue;
        bool is_past_end = line > text->line_count;
        uint64_t first = is_past_end ? line : line - MIN(line - 1, context);
        uint64_t last = is_past_end ? line : MIN(line + context, text->line_count);
        if (first > next && next > 1)
            glh_grid_note(grid, SOURCE_COLUMN - 1, GLH_DIM, "...");
        for (next = MAX(next, first); next <= last; next++)
            add_line(annotator, grid, text, next,
                     g_hash_table_lookup(marks, GUINT_TO_POINTER(next)));
    }
    glh_grid_print(grid);
}

static int by_line(const void *one, const void *other)
{
    const struct glh_mark *a = *(struct glh_mark *const *)one,
                          *b = *(struct glh_mark *const *)other;
    return GLH_ORDER(a->location->line, b->location->line);
}

static void print_file(const struct glh_annotator *annotator, struct file *file)
{
    struct glh_figure share = glh_percent(glh_ratio(file->cost, glh_marks_total(annotator)));
    if (!file->name) {
        glh_heading(annotator->terminal, "Code with no line numbers (build it with -g): %s",
                    share.text);
        print_figures(annotator, file);
        return;
    }
    g_ptr_array_sort(file->marks, by_line);
    const struct glh_mark *last = file->marks->pdata[file->marks->len - 1];
    const struct glh_source_text *text = glh_sources_read(annotator->wanted->sources, file->name);
    glh_heading(annotator->terminal, "%s: %s", text->path ? text->path : file->name, share.text);
    g_autofree char *doubt = glh_sources_doubt(annotator->wanted->sources,
                                               annotator->profile->symbolizer, last->location);
    if (doubt)
        glh_paragraph(annotator->terminal, GLH_WARNING, "Warning  ", "%s", doubt);
    if (text->path)
        print_source(annotator, file, text);
    else
        print_figures(annotator, file);
}

void glh_view_annotation(const struct glh_terminal *terminal, const glh_profile *profile,
                         const struct glh_annotation *annotation)
{
    const struct glh_annotator annotator = {terminal, profile, annotation};
    g_autoptr(GPtrArray) marks = glh_marks_of(&annotator, false);
    g_autoptr(GPtrArray) files = files_of(marks);
    GLH_EACH_POINTER (struct file, file, files)
        if (file->shown)
            print_file(&annotator, file);
    glh_print_marks_left(&annotator, marks);
}
