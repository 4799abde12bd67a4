/* The cache lines that threads contend for. */
#include <inttypes.h>

#include "report/views/text/sections.h"

enum { THREADS_LISTED = 3, CONFLICTS_IN_BRIEF = 1 };

static char *list_threads(const GPtrArray *threads)
{
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < MIN(threads->len, THREADS_LISTED); i++) {
        const struct glh_group *thread = threads->pdata[i];
        g_string_append_printf(list, "%s%s (%" PRIu64 ")", i ? ", " : "", thread->name,
                               thread->number);
    }
    if (threads->len > THREADS_LISTED)
        g_string_append_printf(list, ", %u more", threads->len - THREADS_LISTED);
    return g_string_free(list, false);
}

static void add_side(glh_grid *grid, const struct glh_contender *side)
{
    g_autofree char *name = glh_access_row_name(side->access_row),
                    *line = glh_place(side->access_row->line);
    g_autofree char *threads = list_threads(side->threads);
    glh_grid_cell(grid, "%s", side->writes ? "writes" : "reads");
    glh_grid_cell(grid, "%s", name);
    glh_grid_cell(grid, "%u", side->byte_in_line);
    glh_grid_cell(grid, "%s", line);
    glh_grid_cell(grid, "%s", threads);
}

static void print_conflicts(const struct glh_page *page, const GArray *conflicts, guint most)
{
    g_autoptr(glh_grid) grid = glh_grid_new(page->terminal, 2);
    glh_grid_column(grid, "Samples", GLH_COLUMN_NUMBER, 2);
    glh_grid_column(grid, "", GLH_COLUMN_WORD, 0);
    glh_grid_column(grid, "Data", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "Byte", GLH_COLUMN_NUMBER, 1);
    glh_grid_column(grid, "Line", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "Threads", GLH_COLUMN_PROSE, 0);
    for (guint i = 0; i < MIN(conflicts->len, most); i++) {
        const struct glh_conflict *conflict = &g_array_index(conflicts, struct glh_conflict, i);
        glh_grid_cell(grid, "%s", glh_count(conflict->samples).text);
        add_side(grid, &conflict->sides[0]);
        glh_grid_styled(grid, GLH_DIM, "against");
        add_side(grid, &conflict->sides[1]);
    }
    glh_grid_print(grid);
}

static void print_sharing(const struct glh_page *page, const glh_object *object, guint conflicts)
{
    const struct glh_sharing *sharing = &object->sharing;
    glh_paragraph(page->terminal, GLH_PLAIN, "",
                  "%s: %s on %s cache line%s, in %s of its cost%s.%s", object->label,
                  sharing->kind == GLH_SHARING_FALSE ? "false sharing (different bytes)"
                                                     : "true sharing (the same bytes)",
                  glh_exact(sharing->cache_lines).text, glh_plural(sharing->cache_lines),
                  glh_percent(glh_ratio(sharing->cost, object->costs.cost)).text,
                  sharing->by_hitm ? ", by HITM" : "",
                  sharing->on_one_cpu
                      ? " The threads mostly took turns on one CPU, where it costs little."
                      : "");
    print_conflicts(page, sharing->conflicts, conflicts);
}

static bool had_threads(const glh_profile *profile)
{
    return profile->groups[GLH_BY_THREAD]->len > profile->processes->len;
}

/* The simulator runs one thread at a time, and a fault is taken once. */
static bool can_see_sharing(const glh_profile *profile)
{
    return glh_source(profile->source)->is_hardware || glh_source(profile->source)->shows_sharing;
}

static void print_not_seen(const struct glh_page *page, const glh_object *object)
{
    if (object && object->sharing.hardly_overlapped) {
        glh_heading(page->terminal, "Sharing between threads: not judged");
        glh_paragraph(page->terminal, GLH_PLAIN, "",
                      "The threads that use %s hardly overlapped in time, so this run could not "
                      "show contention. If they can run at once, record them on idle cores, for "
                      "longer.",
                      object->label);
    } else if (can_see_sharing(page->profile)) {
        glh_heading(page->terminal, "Sharing between threads: not seen");
    }
}

void glh_section_sharing(const struct glh_page *page)
{
    guint shown = 0;
    const glh_object *unjudged = NULL;
    GLH_EACH_POINTER (const glh_object, object, page->profile->objects) {
        if (!unjudged && object->sharing.hardly_overlapped)
            unjudged = object;
        if (object->sharing.kind == GLH_SHARING_NOT_SEEN || shown == page->top)
            continue;
        if (!shown++)
            glh_heading(page->terminal, "Sharing between threads");
        print_sharing(page, object, CONFLICTS_IN_BRIEF);
    }
    if (!shown && had_threads(page->profile))
        print_not_seen(page, unjudged);
}

void glh_section_sharing_of(const struct glh_page *page, const glh_object *object)
{
    if (object->sharing.kind == GLH_SHARING_NOT_SEEN) {
        print_not_seen(page, object);
        return;
    }
    glh_heading(page->terminal, "Sharing between threads");
    print_sharing(page, object, page->top);
}
