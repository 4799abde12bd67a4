/* The lines or instructions that annotation shows, and their figures. */
#include "report/views/text/annotate_private.h"

enum { ITEMS_LISTED = 4 };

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

static void free_mark(void *data)
{
    g_ptr_array_unref(((struct glh_mark *)data)->access_rows);
    g_free(data);
}

static struct glh_mark *mark_at(GHashTable *index, GPtrArray *marks,
                                const struct glh_location *location, glh_binary *binary)
{
    struct glh_mark *mark = g_hash_table_lookup(index, location);
    if (!mark) {
        mark = g_new(struct glh_mark, 1);
        *mark = (struct glh_mark){location, binary, .access_rows = g_ptr_array_new()};
        g_hash_table_insert(index, (void *)location, mark);
        g_ptr_array_add(marks, mark);
    }
    return mark;
}

static bool is_of_code(const struct glh_sort_event *event)
{
    return event && event->need != GLH_NEEDS_DATA;
}

double glh_marks_total(const struct glh_annotator *annotator)
{
    const struct glh_sort_event *event = annotator->wanted->event;
    return event ? (double)glh_event_count(event, &annotator->profile->simulation->total)
                 : annotator->profile->total.cost;
}

static void add_accesses(const struct glh_annotator *annotator, GHashTable *index, GPtrArray *marks,
                         bool by_instruction)
{
    const GPtrArray *chosen = annotator->wanted->objects;
    const struct glh_sort_event *event = annotator->wanted->event;
    GLH_EACH_POINTER (const glh_object, object, chosen ? chosen : annotator->profile->objects) {
        GLH_EACH_POINTER (struct glh_access_row, row, object->access_rows) {
            if (row->costs.cost <= 0)
                continue;
            struct glh_mark *mark =
                mark_at(index, marks, by_instruction ? row->code : row->line, row->binary);
            mark->cost += event ? (double)glh_event_count_in(event, &row->costs) : row->costs.cost;
            g_ptr_array_add(mark->access_rows, row);
        }
        if (chosen && !by_instruction && object->site && file_of(object->site))
            mark_at(index, marks, object->site, NULL)->origin_of = object;
    }
}

static void add_instructions(const struct glh_annotator *annotator, GHashTable *index,
                             GPtrArray *marks, bool by_instruction)
{
    GLH_EACH_POINTER (struct glh_sim_code, code, annotator->profile->simulation->code) {
        const struct glh_location *at =
            by_instruction ? code->location : glh_location_of_user(code->location);
        if (annotator->wanted->objects && !g_hash_table_contains(index, at))
            continue;
        struct glh_mark *mark = mark_at(index, marks, at, code->binary);
        mark->executed += code->events.executed;
        if (is_of_code(annotator->wanted->event))
            mark->cost += (double)glh_event_count(annotator->wanted->event, &code->events);
    }
}

static int by_rank(const void *one, const void *other)
{
    const struct glh_mark *a = *(struct glh_mark *const *)one,
                          *b = *(struct glh_mark *const *)other;
    return GLH_ORDER(b->rank, a->rank);
}

GPtrArray *glh_marks_of(const struct glh_annotator *annotator, bool by_instruction)
{
    const glh_simulation *simulation = annotator->profile->simulation;
    const struct glh_annotation *wanted = annotator->wanted;
    GPtrArray *marks = g_ptr_array_new_with_free_func(free_mark);
    g_autoptr(GHashTable) index =
        by_instruction ? g_hash_table_new(NULL, NULL) : g_hash_table_new(hash_line, is_same_line);
    add_accesses(annotator, index, marks, by_instruction);
    if (simulation && simulation->has_instructions)
        add_instructions(annotator, index, marks, by_instruction);
    GLH_EACH_POINTER (struct glh_mark, mark, marks)
        mark->rank =
            simulation && simulation->has_instructions && !wanted->event && !wanted->objects
                ? glh_simulation_share(simulation, (uint64_t)mark->cost, mark->executed)
                : glh_ratio(mark->cost, glh_marks_total(annotator));
    g_ptr_array_sort(marks, by_rank);
    for (guint i = 0; i < marks->len; i++) {
        struct glh_mark *mark = marks->pdata[i];
        mark->is_shown = (i < wanted->top && mark->rank > 0) || mark->origin_of;
    }
    return marks;
}

glh_grid *glh_mark_grid(const struct glh_annotator *annotator)
{
    const struct glh_sort_event *event = annotator->wanted->event;
    glh_grid *grid = glh_grid_new(annotator->terminal, 0);
    glh_grid_column(grid, event ? event->heading : glh_cost_head(annotator->profile->source),
                    GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Share", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Instructions", GLH_COLUMN_NUMBER, 0);
    return grid;
}

void glh_add_mark_cells(const struct glh_annotator *annotator, glh_grid *grid,
                        const struct glh_mark *mark)
{
    const struct glh_sort_event *event = annotator->wanted->event;
    if (mark && mark->cost > 0) {
        double share = glh_ratio(mark->cost, glh_marks_total(annotator));
        glh_grid_cell(grid, "%s",
                      event ? glh_exact((uint64_t)mark->cost).text
                            : glh_cost(annotator->profile->source, mark->cost).text);
        glh_grid_styled(grid, glh_share_style(share), "%s", glh_percent(share).text);
    } else {
        glh_grid_skip(grid, 2);
    }
    bool is_said = event && event->members[0] == offsetof(struct glh_events, executed);
    glh_grid_cell(grid, "%s",
                  mark && mark->executed && !is_said ? glh_exact(mark->executed).text : "");
}

char *glh_describe_mark(const struct glh_mark *mark)
{
    g_autofree char *accessed = glh_list_access_rows(mark->access_rows, NULL, ITEMS_LISTED);
    if (!mark->origin_of)
        return g_steal_pointer(&accessed);
    return g_strdup_printf("%s is %s here%s%s", mark->origin_of->name,
                           mark->origin_of->variable ? "declared" : "allocated",
                           *accessed ? "; " : "", accessed);
}

void glh_print_marks_left(const struct glh_annotator *annotator, const GPtrArray *marks)
{
    guint top = annotator->wanted->top;
    if (!marks->len || marks->len > top)
        glh_newline(annotator->terminal);
    if (!marks->len)
        glh_paragraph(annotator->terminal, GLH_PLAIN, "",
                      "No line has a cost; record a longer run.");
    else if (marks->len > top)
        glh_paragraph(annotator->terminal, GLH_DIM, "", "(%u more with less cost; --top=all)",
                      marks->len - top);
}
