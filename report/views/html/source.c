/* An object's costliest lines and its site, each with its neighbours. */
#include "report/views/html/private.h"

enum { MOST_LINES = 24, NEIGHBOURS = 3, MOST_FIELDS = 3 };

/* A line to show: one that touches the object, or the one that makes it. */
struct mark {
    const struct glh_location *at;
    const struct glh_group *group;
};

static json_t *new_row(const struct glh_source_text *text, uint32_t line)
{
    bool has_text = line > 0 && line <= text->line_count;
    return json_pack("{sI so}", "line", (json_int_t)line, "text",
                     glh_html_text(has_text ? text->lines[line - 1] : NULL));
}

static void mark_row(json_t *row, const glh_object *object, const struct mark *mark)
{
    json_object_set_new(row, "function", glh_html_text(mark->at->function));
    if (!mark->group) {
        json_object_set_new(row, "is_site", json_true());
        return;
    }
    double share = json_real_value(json_object_get(row, "share")) +
                   glh_ratio(mark->group->costs.cost, object->costs.cost);
    json_object_set_new(row, "share", glh_json_real(share));
    g_autofree char *fields = glh_list_touches(mark->group->touches, object, MOST_FIELDS);
    json_object_set_new(row, "fields", glh_html_text(fields));
}

/* `marks` are one file's, by line. */
static json_t *file_rows(const glh_object *object, const struct glh_source_text *text,
                         const GArray *marks)
{
    json_t *rows = json_array();
    uint64_t next = 1; /* the first line that has no row yet */
    GLH_EACH (struct mark, mark, marks) {
        uint64_t line = mark->at->line, around = line <= text->line_count ? NEIGHBOURS : 0;
        if (line == 0) {
            json_array_append_new(rows, new_row(text, 0));
            mark_row(json_array_get(rows, json_array_size(rows) - 1), object, mark);
            continue;
        }
        uint64_t last = around ? MIN(line + around, text->line_count) : line;
        for (next = MAX(next, line - MIN(line, around)); next <= last; next++)
            json_array_append_new(rows, new_row(text, next));
        mark_row(json_array_get(rows, json_array_size(rows) - (next - line)), object, mark);
    }
    return rows;
}

static int by_line(const void *left, const void *right)
{
    const struct mark *a = left, *b = right;
    return GLH_ORDER(a->at->line, b->at->line);
}

/* Takes the marks that lie in the same file as the first one out of `marks`. */
static GArray *take_file(GArray *marks)
{
    GArray *taken = g_array_new(false, false, sizeof(struct mark));
    const char *file = g_array_index(marks, struct mark, 0).at->file;
    for (guint i = 0; i < marks->len;) {
        if (g_array_index(marks, struct mark, i).at->file == file) {
            g_array_append_val(taken, g_array_index(marks, struct mark, i));
            g_array_remove_index(marks, i);
        } else {
            i++;
        }
    }
    g_array_sort(taken, by_line);
    return taken;
}

static json_t *file_data(const glh_profile *profile, const glh_object *object, const GArray *marks,
                         glh_sources *sources)
{
    static const struct glh_source_text no_text;
    const struct glh_location *at = g_array_index(marks, struct mark, 0).at;
    bool is_wanted = sources && at->file;
    const struct glh_source_text *text = is_wanted ? glh_sources_read(sources, at->file) : &no_text;
    g_autofree char *problem =
        is_wanted ? glh_sources_doubt(sources, profile->symbolizer, at) : NULL;
    return json_pack("{so so so}", "file", glh_html_text(at->file), "problem",
                     glh_html_text(problem), "rows", file_rows(object, text, marks));
}

json_t *glh_html_source(const glh_profile *profile, const glh_object *object, glh_sources *sources)
{
    g_autoptr(GArray) marks = g_array_new(false, false, sizeof(struct mark));
    GLH_EACH_POINTER (struct glh_group, group, object->lines)
        if (group->location && marks->len < MOST_LINES)
            g_array_append_vals(marks, &(struct mark){group->location, group}, 1);
    int left_out = object->lines->len - marks->len;
    if (object->site && object->site->file)
        g_array_append_vals(marks, &(struct mark){object->site}, 1);

    json_t *files = json_array();
    while (marks->len > 0) {
        g_autoptr(GArray) taken = take_file(marks);
        json_array_append_new(files, file_data(profile, object, taken, sources));
    }
    return json_pack("{so si}", "files", files, "left_out", left_out);
}
