/* The cache lines that threads and processes contend for. */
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

static void print_conflicts(const struct glh_page *page, const struct glh_sharing *sharing,
                            guint most)
{
    const GArray *conflicts = sharing->conflicts;
    g_autoptr(glh_grid) grid = glh_grid_new(page->terminal, 2);
    glh_grid_column(grid, "Samples", GLH_COLUMN_NUMBER, 2);
    glh_grid_column(grid, "", GLH_COLUMN_WORD, 0);
    glh_grid_column(grid, "Data", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "Byte", GLH_COLUMN_NUMBER, 1);
    glh_grid_column(grid, "Line", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, sharing->is_of_processes ? "Processes" : "Threads", GLH_COLUMN_PROSE, 0);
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
                  sharing->on_one_cpu ? " They mostly took turns on one CPU, where it costs little."
                                      : "");
    print_conflicts(page, sharing, conflicts);
}

static const char *const parties[] = {
    [GLH_BETWEEN_THREADS] = "threads",
    [GLH_BETWEEN_PROCESSES] = "processes",
    [GLH_BETWEEN_THREADS | GLH_BETWEEN_PROCESSES] = "threads and processes",
};

static enum glh_between found_between(const glh_object *object)
{
    return object->sharing.is_of_processes ? GLH_BETWEEN_PROCESSES : GLH_BETWEEN_THREADS;
}

/* Those who could have contended for the object, for all that the recordings say. */
static unsigned possible_between(const glh_profile *profile, const glh_object *object)
{
    unsigned between = object->mapped_by ? GLH_BETWEEN_PROCESSES : 0;
    GLH_EACH (const struct glh_process, process, profile->processes) {
        bool may_be_shared = object->kind == GLH_OBJECT_MMAP && process->samples &&
                             !process->lists_shared_memory && profile->processes->len > 1;
        between |= (process->has_threads ? GLH_BETWEEN_THREADS : 0) |
                   (may_be_shared ? GLH_BETWEEN_PROCESSES : 0);
    }
    return between | object->sharing.checked;
}

/* Of those, the ones that this run says nothing about. */
static unsigned unjudged_between(const glh_profile *profile, const glh_object *object)
{
    const struct glh_sharing *sharing = &object->sharing;
    if (sharing->kind != GLH_SHARING_NOT_SEEN || !glh_object_is_data(object))
        return 0;
    return possible_between(profile, object) &
           (sharing->hardly_overlapped ? ~0U : ~sharing->checked);
}

static void print_unjudged(const struct glh_page *page, const glh_object *object, unsigned between)
{
    glh_heading(page->terminal, "Sharing between %s: not judged", parties[between]);
    if (object->sharing.hardly_overlapped)
        glh_paragraph(page->terminal, GLH_PLAIN, "",
                      "The %s that use %s hardly overlapped in time, so this run could not "
                      "show contention. If they can run at once, record them on idle cores, for "
                      "longer.",
                      parties[between], object->label);
    else if (between & GLH_BETWEEN_PROCESSES && !object->mapped_by)
        glh_paragraph(page->terminal, GLH_PLAIN, "",
                      "The recordings do not say whether the processes share %s.", object->label);
    else
        glh_paragraph(
            page->terminal, GLH_PLAIN, "",
            "Too few samples of %s came from different %s. Record for longer, or raise --rate.",
            object->label, parties[between]);
}

/* The simulator runs one thread at a time, and a fault is taken once. */
static void print_absence(const struct glh_page *page, unsigned checked, const glh_object *object,
                          unsigned unjudged)
{
    const struct glh_source_traits *source = glh_source(page->profile->source);
    if (!source->is_hardware && !source->shows_sharing)
        return;
    if (checked & ~unjudged)
        glh_heading(page->terminal, "Sharing between %s: not seen", parties[checked & ~unjudged]);
    if (unjudged)
        print_unjudged(page, object, unjudged);
}

void glh_section_sharing(const struct glh_page *page)
{
    unsigned found = 0, checked = 0, unjudged = 0;
    const glh_object *doubtful = NULL;
    GLH_EACH_POINTER (const glh_object, object, page->profile->objects) {
        found |= object->sharing.kind != GLH_SHARING_NOT_SEEN ? found_between(object) : 0;
        checked |= object->sharing.checked;
        /* Most programs have many objects with too few samples, which hardly matter. */
        if (!doubtful && (object->sharing.hardly_overlapped || object->costs.share >= 0.01)) {
            unjudged = unjudged_between(page->profile, object) &
                       (object->sharing.hardly_overlapped ? ~0U : GLH_BETWEEN_PROCESSES);
            doubtful = unjudged ? object : NULL;
        }
    }
    if (found)
        glh_heading(page->terminal, "Sharing between %s", parties[found]);
    guint shown = 0;
    GLH_EACH_POINTER (const glh_object, object, page->profile->objects)
        if (object->sharing.kind != GLH_SHARING_NOT_SEEN && shown++ < page->top)
            print_sharing(page, object, CONFLICTS_IN_BRIEF);
    print_absence(page, checked & ~found, doubtful, unjudged & ~found);
}

void glh_section_sharing_of(const struct glh_page *page, const glh_object *object)
{
    if (object->sharing.kind == GLH_SHARING_NOT_SEEN) {
        print_absence(page, object->sharing.checked, object,
                      unjudged_between(page->profile, object));
        return;
    }
    glh_heading(page->terminal, "Sharing between %s", parties[found_between(object)]);
    print_sharing(page, object, page->top);
}
