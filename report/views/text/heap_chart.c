#include "report/analysis/profile/heap.h"
#include "report/views/text/sections.h"

enum { HEIGHT = 12, LABEL_WIDTH = 9, WIDEST = 160, LAYERS = 3 };

const char *glh_chart_glyph(const struct glh_terminal *terminal, guint index)
{
    static const char *const blocks[] = {"█", "▓", "▒", "░"}, *const letters[] = {"#", "@", "o",
                                                                                  ":"};
    return (terminal->unicode ? blocks : letters)[MIN(index, LAYERS)];
}

enum glh_style glh_chart_style(guint index)
{
    static const enum glh_style styles[] = {GLH_ACCENT, GLH_WARNING, GLH_GOOD, GLH_PLAIN};
    return styles[MIN(index, LAYERS)];
}

/* The top of each layer, in bytes; the last is the whole heap's. */
struct column {
    uint64_t tops[LAYERS + 1];
};

static struct column column_of(const struct glh_snapshot *snapshot, const GArray *largest)
{
    struct column column = {.tops[LAYERS] = snapshot->live_bytes};
    uint64_t sum = 0;
    for (guint layer = 0; layer < MIN(largest->len, LAYERS); layer++) {
        GLH_EACH (struct glh_holding, holding, snapshot->holdings)
            if (holding->object == g_array_index(largest, struct glh_holding, layer).object)
                sum += holding->live_bytes;
        column.tops[layer] = sum;
    }
    return column;
}

/* Each column shows the highest snapshot of its stretch of time, or else the latest before it. */
static struct column *columns_of(const GArray *series, const GArray *largest, uint64_t start,
                                 uint64_t end, int width)
{
    struct column *columns = g_new0(struct column, width);
    const struct glh_snapshot *snapshots = (void *)series->data;
    guint next = 0;
    for (int x = 0; x < width; x++) {
        double until = (double)start + (double)(end - start) * (x + 1) / width;
        const struct glh_snapshot *highest = NULL;
        for (; next < series->len && ((double)snapshots[next].time_ns <= until || x == width - 1);
             next++)
            if (!highest || snapshots[next].live_bytes > highest->live_bytes)
                highest = &snapshots[next];
        if (next)
            columns[x] = column_of(highest ? highest : &snapshots[next - 1], largest);
    }
    return columns;
}

static void print_row(const struct glh_terminal *terminal, const struct column *columns, int width,
                      double level)
{
    int blanks = 0;
    for (int x = 0; x < width; x++) {
        if ((double)columns[x].tops[LAYERS] < level) {
            blanks++;
            continue;
        }
        guint layer = 0;
        while (layer < LAYERS && (double)columns[x].tops[layer] < level)
            layer++;
        glh_print(terminal, glh_chart_style(layer), "%*s%s", blanks, "",
                  glh_chart_glyph(terminal, layer));
        blanks = 0;
    }
    glh_newline(terminal);
}

static void print_time_axis(const struct glh_terminal *terminal, uint64_t start, uint64_t end,
                            int width)
{
    glh_print(terminal, GLH_DIM, "%*s %s", LABEL_WIDTH, "0", terminal->unicode ? "└" : "+");
    for (int x = 0; x < width; x++)
        glh_print(terminal, GLH_DIM, "%s", terminal->unicode ? "─" : "-");
    glh_newline(terminal);
    glh_print(terminal, GLH_DIM, "%*s%-*s%s", LABEL_WIDTH + 2, "", width / 2 - 3,
              glh_seconds(start / 1e9).text, "");
    struct glh_figure middle = glh_seconds((start + end) / 2e9);
    glh_print(terminal, GLH_DIM, "%-8s%*s", middle.text, width - width / 2 - 5,
              glh_seconds(end / 1e9).text);
    glh_newline(terminal);
}

void glh_view_heap_chart(const struct glh_terminal *terminal, const glh_profile *profile,
                         const GArray *series, const GArray *largest)
{
    const struct glh_snapshot *snapshots = (void *)series->data;
    double most = (double)snapshots[glh_heap_series_top(series)].live_bytes;
    uint64_t start = profile->window.from_ns,
             end = MAX(profile->wall_ns, snapshots[series->len - 1].time_ns);
    end = MAX(start, profile->window.to_ns ? MIN(end, profile->window.to_ns) : end);
    int width = MIN(terminal->width, WIDEST) - LABEL_WIDTH - 2;
    g_autofree struct column *columns = columns_of(series, largest, start, end, width);
    for (int row = HEIGHT; row > 0; row--) {
        bool is_labelled = row % (HEIGHT / 3) == 0;
        glh_print(terminal, GLH_DIM, "%*s %s", LABEL_WIDTH,
                  is_labelled ? glh_size(most * row / HEIGHT).text : "",
                  terminal->unicode ? "│" : "|");
        print_row(terminal, columns, width, MAX(most * (row - 0.5) / HEIGHT, 1));
    }
    print_time_axis(terminal, start, end, width);
}
