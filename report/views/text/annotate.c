/* `glheap annotate`: the source, with its costs. */
#include <string.h>

#include "report/views/text/sections.h"

enum { TAB_WIDTH = 8, ITEMS_LISTED = 4, SOURCE_COLUMN = 3, MOST_LINE_BYTES = 500 };

/* A line that has a cost, or where a chosen object comes from. */
struct mark {
    const struct glh_location *location;
    double cost;
    GPtrArray *access_rows;
    const glh_object *origin_of;
    bool is_shown; /* for its own sake, and not as another's context */
};

/* A source file, or all the code that has none. */
struct file {
    const char *name; /* interned; or NULL */
    double cost;
    GPtrArray *marks;
    guint shown; /* of the marks */
};

struct listing {
    const struct glh_terminal *terminal;
    const glh_profile *profile;
    const struct glh_annotation *wanted;
};

static void free_mark(void *data)
{
    g_ptr_array_unref(((struct mark *)data)->access_rows);
    g_free(data);
}

static void free_file(void *data)
{
    g_ptr_array_unref(((struct file *)data)->marks);
    g_free(data);
}

static const char *file_of(const struct glh_location *location)
{
    return location->line ? location->file : NULL;
}

static guint hash_line(const void *key)
{
    const struct glh_location *location = key;
    return g_direct_hash(file_of(location) ? location->file : location->function) + location->line;
}

static gboolean is_same_line(const void *one, const void *other)
{
    const struct glh_location *a = one, *b = other;
    return file_of(a) == file_of(b) && a->line == b->line &&
           (file_of(a) || a->function == b->function);
}

static struct mark *mark_at(GHashTable *index, GPtrArray *marks,
                            const struct glh_location *location)
{
    struct mark *mark = g_hash_table_lookup(index, location);
    if (!mark) {
        mark = g_new(struct mark, 1);
        *mark = (struct mark){.location = location, .access_rows = g_ptr_array_new()};
        g_hash_table_insert(index, (void *)location, mark);
        g_ptr_array_add(marks, mark);
    }
    return mark;
}

static int by_mark_cost(const void *one, const void *other)
{
    const struct mark *a = *(struct mark *const *)one, *b = *(struct mark *const *)other;
    return GLH_ORDER(b->cost, a->cost);
}

static GPtrArray *marks_of(const glh_profile *profile, const GPtrArray *chosen)
{
    GPtrArray *marks = g_ptr_array_new_with_free_func(free_mark);
    g_autoptr(GHashTable) index = g_hash_table_new(hash_line, is_same_line);
    GLH_EACH_POINTER (const glh_object, object, chosen ? chosen : profile->objects) {
        GLH_EACH_POINTER (struct glh_access_row, access_row, object->access_rows) {
            if (access_row->costs.cost <= 0)
                continue;
            struct mark *mark = mark_at(index, marks, access_row->line);
            mark->cost += access_row->costs.cost;
            g_ptr_array_add(mark->access_rows, access_row);
        }
        if (chosen && object->site && file_of(object->site))
            mark_at(index, marks, object->site)->origin_of = object;
    }
    g_ptr_array_sort(marks, by_mark_cost);
    return marks;
}

static int by_file_cost(const void *one, const void *other)
{
    const struct file *a = *(struct file *const *)one, *b = *(struct file *const *)other;
    return GLH_ORDER(b->cost, a->cost);
}

static GPtrArray *files_of(const GPtrArray *marks, guint top)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(free_file);
    g_autoptr(GHashTable) index = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < marks->len; i++) {
        struct mark *mark = marks->pdata[i];
        const char *name = file_of(mark->location);
        struct file *file = g_hash_table_lookup(index, name);
        if (!file) {
            file = g_new(struct file, 1);
            *file = (struct file){.name = name, .marks = g_ptr_array_new()};
            g_hash_table_insert(index, (void *)name, file);
            g_ptr_array_add(files, file);
        }
        mark->is_shown = i < top || mark->origin_of;
        file->shown += mark->is_shown;
        file->cost += mark->cost;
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

static glh_grid *new_grid(const struct listing *listing)
{
    glh_grid *grid = glh_grid_new(listing->terminal, 0);
    glh_grid_column(grid, glh_cost_head(listing->profile->source), GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Share", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Line", GLH_COLUMN_NUMBER, 0);
    return grid;
}

static void add_cost(const struct listing *listing, glh_grid *grid, const struct mark *mark)
{
    if (!mark || mark->cost <= 0) {
        glh_grid_skip(grid, 2);
        return;
    }
    double share = glh_ratio(mark->cost, listing->profile->total.cost);
    glh_grid_cell(grid, "%s", glh_cost(listing->profile->source, mark->cost).text);
    glh_grid_styled(grid, glh_share_style(share), "%s", glh_percent(share).text);
}

static char *describe(const struct mark *mark)
{
    g_autofree char *touched = glh_list_access_rows(mark->access_rows, NULL, ITEMS_LISTED);
    if (!mark->origin_of)
        return g_steal_pointer(&touched);
    return g_strdup_printf("%s is %s here%s%s", mark->origin_of->name,
                           mark->origin_of->variable ? "declared" : "allocated",
                           *touched ? "; " : "", touched);
}

/* For lines whose source is not at hand. */
static void print_figures(const struct listing *listing, const struct file *file)
{
    g_autoptr(glh_grid) grid = new_grid(listing);
    glh_grid_column(grid, "Function", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "Objects", GLH_COLUMN_PROSE, 0);
    GLH_EACH_POINTER (const struct mark, mark, file->marks) {
        if (!mark->is_shown)
            continue;
        g_autofree char *description = describe(mark);
        add_cost(listing, grid, mark);
        if (file->name)
            glh_grid_cell(grid, "%u", mark->location->line);
        else
            glh_grid_skip(grid, 1);
        glh_grid_cell(grid, "%s", mark->location->function);
        glh_grid_styled(grid, GLH_ACCENT, "%s", description);
    }
    glh_grid_print(grid);
}

static void add_line(const struct listing *listing, glh_grid *grid,
                     const struct glh_source_text *text, uint64_t number, const struct mark *mark)
{
    g_autofree char *line =
        with_tabs_expanded(number <= text->line_count ? text->lines[number - 1] : "");
    add_cost(listing, grid, mark);
    glh_grid_styled(grid, GLH_DIM, "%" G_GUINT64_FORMAT, number);
    glh_grid_styled(grid, mark ? GLH_BOLD : GLH_PLAIN, "%.*s", MOST_LINE_BYTES, line);
    if (mark) {
        g_autofree char *description = describe(mark);
        int indent = MIN((int)strspn(line, " "), listing->terminal->width / 4);
        glh_grid_note(grid, SOURCE_COLUMN, GLH_ACCENT, "%*s^ %s", indent, "", description);
    }
}

static void print_source(const struct listing *listing, const struct file *file,
                         const struct glh_source_text *text)
{
    g_autoptr(glh_grid) grid = new_grid(listing);
    glh_grid_column(grid, "", GLH_COLUMN_PROSE, 0);
    g_autoptr(GHashTable) marks = g_hash_table_new(NULL, NULL);
    GLH_EACH_POINTER (struct mark, mark, file->marks)
        g_hash_table_insert(marks, GUINT_TO_POINTER(mark->location->line), mark);
    uint64_t next = 1, context = listing->wanted->context;
    GLH_EACH_POINTER (const struct mark, mark, file->marks) {
        uint64_t line = mark->location->line;
        if (!mark->is_shown)
            continue;
        bool is_past_end = line > text->line_count;
        uint64_t first = is_past_end ? line : line - MIN(line - 1, context);
        uint64_t last = is_past_end ? line : MIN(line + context, text->line_count);
        if (first > next && next > 1)
            glh_grid_note(grid, SOURCE_COLUMN - 1, GLH_DIM, "...");
        for (next = MAX(next, first); next <= last; next++)
            add_line(listing, grid, text, next, g_hash_table_lookup(marks, GUINT_TO_POINTER(next)));
    }
    glh_grid_print(grid);
}

static int by_line(const void *one, const void *other)
{
    const struct mark *a = *(struct mark *const *)one, *b = *(struct mark *const *)other;
    return GLH_ORDER(a->location->line, b->location->line);
}

static void print_file(const struct listing *listing, struct file *file)
{
    struct glh_figure share = glh_percent(glh_ratio(file->cost, listing->profile->total.cost));
    if (!file->name) {
        glh_heading(listing->terminal, "Code with no line numbers (build it with -g): %s",
                    share.text);
        print_figures(listing, file);
        return;
    }
    g_ptr_array_sort(file->marks, by_line);
    const struct mark *last = file->marks->pdata[file->marks->len - 1];
    const struct glh_source_text *text = glh_sources_read(listing->wanted->sources, file->name);
    glh_heading(listing->terminal, "%s: %s", text->path ? text->path : file->name, share.text);
    g_autofree char *doubt =
        glh_sources_doubt(listing->wanted->sources, listing->profile->symbolizer, last->location);
    if (doubt)
        glh_paragraph(listing->terminal, GLH_WARNING, "Warning  ", "%s", doubt);
    if (text->path)
        print_source(listing, file, text);
    else
        print_figures(listing, file);
}

void glh_view_annotation(const struct glh_terminal *terminal, const glh_profile *profile,
                         const struct glh_annotation *annotation)
{
    const struct listing listing = {terminal, profile, annotation};
    g_autoptr(GPtrArray) marks = marks_of(profile, annotation->objects);
    g_autoptr(GPtrArray) files = files_of(marks, annotation->top);
    GLH_EACH_POINTER (struct file, file, files)
        if (file->shown)
            print_file(&listing, file);
    if (!marks->len || marks->len > annotation->top)
        glh_newline(terminal);
    if (!marks->len)
        glh_paragraph(terminal, GLH_PLAIN, "", "No line has a cost; record a longer run.");
    else if (marks->len > annotation->top)
        glh_paragraph(terminal, GLH_DIM, "", "(%u more with less cost; --top=all)",
                      marks->len - annotation->top);
}
