/* `glheap report --sort`: a simulation, ranked by one event. */
#include "report/views/text/sections.h"

enum { BAR_WIDTH = 10 };

struct ranking {
    struct glh_page page;
    const struct glh_sort_event *event;
    glh_grid *grid;
    guint rows;
};

static void begin(struct ranking *ranking, const char *head)
{
    ranking->grid = glh_grid_new(ranking->page.terminal, 0);
    ranking->rows = 0;
    glh_grid_column(ranking->grid, ranking->event->heading, GLH_COLUMN_NUMBER, 0);
    glh_grid_column(ranking->grid, "Share", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(ranking->grid, head, GLH_COLUMN_NAME, 0);
    glh_grid_column(ranking->grid, "", GLH_COLUMN_WORD, 2);
    glh_grid_column(ranking->grid, "", GLH_COLUMN_NAME, 1);
}

/* Frees `detail`. */
static void add(struct ranking *ranking, uint64_t count, const char *name, char *detail)
{
    double share = glh_ratio(
        count, glh_event_count(ranking->event, &ranking->page.profile->simulation->total));
    if (count && ranking->rows++ < ranking->page.top) {
        glh_grid_cell(ranking->grid, "%s", glh_exact(count).text);
        glh_grid_styled(ranking->grid, glh_share_style(share), "%s", glh_percent(share).text);
        glh_grid_styled(ranking->grid, GLH_BOLD, "%s", name);
        glh_grid_bar(ranking->grid, share, BAR_WIDTH);
        glh_grid_cell(ranking->grid, "%s", detail ? detail : "");
    }
    g_free(detail);
}

static void end(struct ranking *ranking)
{
    if (ranking->rows > ranking->page.top)
        glh_grid_note(ranking->grid, 2, GLH_DIM, "(%u more)", ranking->rows - ranking->page.top);
    glh_newline(ranking->page.terminal);
    glh_grid_print(ranking->grid);
    glh_grid_free(ranking->grid);
}

static char *thread_id(const struct glh_group *thread)
{
    return g_strdup_printf("%" G_GUINT64_FORMAT, thread->number);
}

static void add_code(struct ranking *ranking, enum glh_grouping by)
{
    const glh_simulation *simulation = ranking->page.profile->simulation;
    const struct glh_sort_event *event = ranking->event;
    if (by == GLH_BY_FUNCTION)
        GLH_EACH_POINTER (struct glh_sim_function, function, simulation->functions)
            add(ranking, glh_event_count(event, &function->own), function->location->function,
                NULL);
    if (by == GLH_BY_THREAD)
        GLH_EACH_POINTER (struct glh_sim_thread, thread, simulation->threads)
            add(ranking, glh_event_count(event, &thread->events), thread->group->name,
                thread_id(thread->group));
    if (by != GLH_BY_LINE)
        return;
    GLH_EACH_POINTER (struct glh_sim_code, line, simulation->lines) {
        g_autofree char *place = glh_place(line->location);
        add(ranking, glh_event_count(event, &line->events), place,
            g_strdup(line->location->function));
    }
}

static void print_groups(struct ranking *ranking, enum glh_grouping by)
{
    begin(ranking, glh_grouping_heads[by]);
    if (ranking->event->need != GLH_NEEDS_DATA)
        add_code(ranking, by);
    else
        GLH_EACH_POINTER (struct glh_group, group, ranking->page.profile->groups[by])
            add(ranking, glh_event_count_in(ranking->event, &group->costs), group->name,
                by == GLH_BY_THREAD ? thread_id(group)
                : by == GLH_BY_LINE ? g_strdup(group->location->function)
                                    : NULL);
    end(ranking);
}

void glh_view_ranking(const struct glh_terminal *terminal, const glh_profile *profile,
                      const struct glh_sort_event *event, enum glh_grouping by, guint top)
{
    struct ranking ranking = {{terminal, profile, top}, event};
    if (by != GLH_GROUPING_COUNT) {
        print_groups(&ranking, by);
        return;
    }
    if (event->need == GLH_NEEDS_DATA) {
        begin(&ranking, "Object");
        GLH_EACH_POINTER (glh_object, object, profile->objects)
            add(&ranking, glh_event_count_in(event, &object->costs), object->name,
                glh_origin(object));
        end(&ranking);
    }
    print_groups(&ranking, GLH_BY_FUNCTION);
    print_groups(&ranking, GLH_BY_LINE);
}
