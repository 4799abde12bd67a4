/* Measured beside simulated. */
#include "report/analysis/profile/costs.h"
#include "report/views/text/sections.h"

static void print_source(const struct glh_terminal *terminal, const char *lead,
                         const glh_profile *profile, double coverage)
{
    g_autofree char *basis =
        profile->is_exact
            ? g_strdup_printf("%s accesses",
                              glh_count((double)glh_access_count(&profile->total)).text)
            : g_strdup_printf("%s samples", glh_exact(profile->total.samples).text);
    glh_paragraph(terminal, GLH_PLAIN, lead, "%s: %s, from %s; %s of it is on the data below",
                  glh_source_name(profile->source), profile->measure, basis,
                  glh_percent(coverage).text);
    if (profile->why_not)
        glh_paragraph(terminal, GLH_DIM, "           ", "%s", profile->why_not);
    glh_print_warnings(terminal, profile);
}

static void print_agreement(const struct glh_terminal *terminal, const glh_comparison *comparison)
{
    if (comparison->measured_coverage <= 0 || comparison->simulated_coverage <= 0)
        glh_paragraph(terminal, GLH_BOLD, "Agreement  ", "unknown: the %s has no cost on any data",
                      comparison->measured_coverage <= 0 ? "measurement" : "simulation");
    else
        glh_paragraph(terminal, GLH_BOLD, "Agreement  ",
                      "%.0f%% of the cost falls on the same objects (sampling error alone would "
                      "leave %.0f%%)",
                      100 * comparison->agreement, 100 * comparison->sampling_ceiling);
}

/* "L1 88% L2 2% DRAM 10%", without what rounds to 0. */
static void add_levels(glh_grid *grid, const glh_profile *profile, const struct glh_costs *costs)
{
    static const char *const names[] = {"L1", "LFB", "L2", "L3", "DRAM", "remote"};
    g_autoptr(GString) text = g_string_new(NULL);
    double all = 0;
    for (enum glh_level level = 0; level < GLH_LEVEL_COUNT; level++)
        all += glh_level_count(costs, profile->source, level);
    for (enum glh_level level = 0; level < G_N_ELEMENTS(names); level++) {
        double part = glh_ratio(glh_level_count(costs, profile->source, level), all);
        if (part >= 0.005)
            g_string_append_printf(text, "%s%s %.0f%%", text->len ? " " : "", names[level],
                                   100 * part);
    }
    glh_grid_cell(grid, "%s",
                  glh_source(profile->source)->has_probes ? glh_residency(profile, costs).text
                                                          : text->str);
}

static void add_rank(glh_grid *grid, const struct glh_standing *standing)
{
    if (standing->rank)
        glh_grid_cell(grid, "%u", standing->rank);
    else
        glh_grid_cell(grid, "-");
}

static void add_row(glh_grid *grid, const glh_comparison *comparison,
                    const struct glh_compared *row)
{
    enum glh_style style = row->reason ? GLH_WARNING : GLH_PLAIN;
    g_autofree char *site = glh_place(row->measured.object->site);
    glh_grid_styled(grid, GLH_BOLD, "%s", row->label);
    glh_grid_styled(grid, style, "%s", glh_percent(row->measured.share).text);
    glh_grid_styled(grid, GLH_DIM, "%.1f", 100 * row->measured.margin);
    add_rank(grid, &row->measured);
    add_levels(grid, comparison->measured, &row->measured.object->costs);
    glh_grid_styled(grid, style, "%s", glh_percent(row->simulated.share).text);
    add_rank(grid, &row->simulated);
    add_levels(grid, comparison->simulated, &row->simulated.object->costs);
    glh_grid_cell(grid, "%s", site);
}

static guint rows_worth_showing(const glh_comparison *comparison, guint top)
{
    guint count = 0;
    GLH_EACH (const struct glh_compared, row, comparison->rows)
        count += top == G_MAXUINT || MAX(row->measured.share, row->simulated.share) >= 0.001;
    return MIN(count, top);
}

static void print_rows(const struct glh_terminal *terminal, const glh_comparison *comparison,
                       guint top)
{
    g_autoptr(glh_grid) grid = glh_grid_new(terminal, 2);
    glh_grid_column(grid, "Object", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "Measured", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, terminal->unicode ? "±" : "+/-", GLH_COLUMN_NUMBER, 1);
    glh_grid_column(grid, "Rank", GLH_COLUMN_NUMBER, 2);
    glh_grid_column(grid,
                    glh_source(comparison->measured->source)->has_probes ? "In DRAM" : "Loads from",
                    GLH_COLUMN_PROSE, 3);
    glh_grid_column(grid, "Simulated", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Rank", GLH_COLUMN_NUMBER, 2);
    glh_grid_column(grid, "Served by", GLH_COLUMN_PROSE, 3);
    glh_grid_column(grid, "Site", GLH_COLUMN_NAME, 4);
    for (guint i = 0; i < top; i++)
        add_row(grid, comparison, &g_array_index(comparison->rows, struct glh_compared, i));
    glh_heading(terminal, "Shares of the cost on data");
    glh_grid_print(grid);
    if (comparison->rows->len > top)
        glh_paragraph(terminal, GLH_DIM, "  ", "and %u more (--top=all)",
                      comparison->rows->len - top);
}

static void print_differences(const struct glh_terminal *terminal, const glh_comparison *comparison)
{
    bool any = false;
    GLH_EACH (const struct glh_compared, row, comparison->rows) {
        if (!row->reason)
            continue;
        if (!any)
            glh_heading(terminal, "Large differences, and their likely reasons");
        any = true;
        glh_paragraph(terminal, GLH_BOLD, "  ", "%s: %s measured, %s simulated", row->label,
                      glh_percent(row->measured.share).text,
                      glh_percent(row->simulated.share).text);
        glh_paragraph(terminal, GLH_PLAIN, "    ", "%s", row->explanation);
    }
    if (!any && comparison->measured_coverage > 0)
        glh_heading(terminal, "No share differs by 5 points and by more than its margin.");
}

void glh_view_comparison(const struct glh_terminal *terminal, const glh_comparison *comparison,
                         guint top)
{
    glh_print_title(terminal, comparison->measured);
    print_source(terminal, "Measured   ", comparison->measured, comparison->measured_coverage);
    print_source(terminal, "Simulated  ", comparison->simulated, comparison->simulated_coverage);
    print_agreement(terminal, comparison);
    print_rows(terminal, comparison, rows_worth_showing(comparison, top));
    print_differences(terminal, comparison);
}
