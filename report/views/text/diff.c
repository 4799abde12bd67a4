/* `glheap diff`. */
#include <math.h>

#include "report/views/text/sections.h"

#define NEGLIGIBLE 0.0001 /* of the total */

static const char *head_of(const glh_diff *diff, enum glh_quantity quantity)
{
    static const char *const heads[] = {
        [GLH_DIFF_L1_MISSES] = "L1 misses",     [GLH_DIFF_DRAM] = "DRAM",
        [GLH_DIFF_ALLOCATIONS] = "Blocks",      [GLH_DIFF_PEAK_BYTES] = "Peak",
        [GLH_DIFF_LIVE_BYTES] = "Live",         [GLH_DIFF_CPU_TIME] = "CPU time",
        [GLH_DIFF_KERNEL_TIME] = "Kernel time",
    };
    return quantity == GLH_DIFF_COST ? glh_cost_head(diff->new->source) : heads[quantity];
}

static struct glh_figure figure_of(const glh_diff *diff, enum glh_quantity quantity, double value)
{
    if (quantity == GLH_DIFF_COST)
        return glh_cost(diff->new->source, value);
    if (quantity >= GLH_DIFF_OBJECT_QUANTITIES)
        return glh_seconds(value);
    return quantity >= GLH_DIFF_PEAK_BYTES ? glh_size(value) : glh_count(value);
}

/* "+12.5%"; empty for next to no change, or one from nothing. */
static struct glh_figure relative(const struct glh_change *change, enum glh_quantity quantity)
{
    struct glh_figure figure = {""};
    double percent = 100 * glh_ratio(glh_change_in(change, quantity), change->before[quantity]);
    if (fabs(percent) >= 0.0005)
        g_snprintf(figure.text, sizeof figure.text, "%+.*f%%",
                   fabs(percent) < 0.1 ? 3 : fabs(percent) < 1000, percent);
    return figure;
}

/* A change that is within the noise is marked "~". */
static void add_change(glh_grid *grid, const glh_diff *diff, const struct glh_change *change,
                       enum glh_quantity quantity)
{
    double amount = glh_change_in(change, quantity);
    bool is_real = glh_changed(change, quantity);
    enum glh_style style = !is_real ? GLH_DIM : amount > 0 ? GLH_BAD : GLH_GOOD;
    if (amount == 0)
        glh_grid_skip(grid, 1);
    else
        glh_grid_styled(grid, style, "%s%s%s", is_real ? "" : "~", amount > 0 ? "+" : "",
                        figure_of(diff, quantity, amount).text);
}

static void print_side(const struct glh_terminal *terminal, const char *lead,
                       const glh_profile *profile)
{
    const struct glh_process *first = (void *)profile->processes->data;
    g_autofree char *samples =
        g_strdup_printf(", %s samples", glh_exact(profile->total.samples).text);
    glh_paragraph(terminal, GLH_PLAIN, lead, "%s%s", first->path, profile->is_exact ? "" : samples);
    glh_print_warnings_but(terminal, profile, (const char *[]){"symbols", NULL});
}

static void print_totals(const struct glh_terminal *terminal, const glh_diff *diff)
{
    const struct glh_change *total = &diff->total;
    g_autoptr(glh_grid) grid = glh_grid_new(terminal, 0);
    glh_grid_column(grid, "Total", GLH_COLUMN_WORD, 0);
    glh_grid_column(grid, "Old", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "New", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Change", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "", GLH_COLUMN_NUMBER, 1);
    glh_grid_column(grid, "Noise", GLH_COLUMN_NUMBER, 2);
    for (int row = 0; row < GLH_DIFF_QUANTITIES; row++) {
        int quantity = (GLH_DIFF_CPU_TIME + row) % GLH_DIFF_QUANTITIES; /* the times come first */
        if (!glh_diff_has(diff, quantity))
            continue;
        bool is_user_time = quantity == GLH_DIFF_COST && glh_source(diff->new->source)->is_time;
        glh_grid_cell(grid, "%s%s", is_user_time ? "User time" : head_of(diff, quantity),
                      glh_is_of_heap(quantity) && glh_is_windowed(diff->new) ? " (whole run)" : "");
        glh_grid_cell(grid, "%s", figure_of(diff, quantity, total->before[quantity]).text);
        glh_grid_cell(grid, "%s", figure_of(diff, quantity, total->after[quantity]).text);
        add_change(grid, diff, total, quantity);
        glh_grid_cell(grid, "%s", relative(total, quantity).text);
        glh_grid_styled(grid, GLH_DIM, "%s",
                        total->noise[quantity] > 0
                            ? figure_of(diff, quantity, total->noise[quantity]).text
                            : "");
    }
    glh_newline(terminal);
    glh_grid_print(grid);
}

/* In a simulation, any rebuild moves a few accesses of the loader's and the C library's. */
static bool is_worth_a_row(const glh_diff *diff, const struct glh_change *change, guint top)
{
    for (int quantity = 0; quantity < GLH_DIFF_OBJECT_QUANTITIES; quantity++) {
        bool takes_any = top == G_MAXUINT || quantity >= GLH_DIFF_ALLOCATIONS;
        if (glh_changed(change, quantity) &&
            (takes_any ||
             fabs(glh_change_in(change, quantity)) >= NEGLIGIBLE * diff->total.before[quantity]))
            return true;
    }
    return false;
}

static void add_object(glh_grid *grid, const glh_diff *diff, const struct glh_change *change)
{
    const glh_object *object = glh_change_object(change);
    g_autofree char *origin = glh_origin(object);
    glh_grid_styled(grid, glh_object_is_data(object) ? GLH_BOLD : GLH_DIM, "%s", object->name);
    glh_grid_cell(grid, "%s", origin);
    glh_grid_cell(grid, "%s",
                  change->old ? glh_cost(diff->old->source, change->before[GLH_DIFF_COST]).text
                              : "absent");
    glh_grid_cell(grid, "%s",
                  change->new ? glh_cost(diff->new->source, change->after[GLH_DIFF_COST]).text
                              : "absent");
    for (int quantity = 0; quantity < GLH_DIFF_OBJECT_QUANTITIES; quantity++)
        add_change(grid, diff, change, quantity);
}

static void print_objects(const struct glh_terminal *terminal, const glh_diff *diff, guint top)
{
    g_autoptr(glh_grid) grid = glh_grid_new(terminal, 0);
    glh_grid_column(grid, "Object", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "From", GLH_COLUMN_NAME, 4);
    glh_grid_column(grid, "Old", GLH_COLUMN_NUMBER, 2);
    glh_grid_column(grid, "New", GLH_COLUMN_NUMBER, 3);
    for (int quantity = 0; quantity < GLH_DIFF_OBJECT_QUANTITIES; quantity++)
        glh_grid_column(grid, head_of(diff, quantity), GLH_COLUMN_NUMBER,
                        quantity != GLH_DIFF_COST);
    guint changed = 0;
    GLH_EACH (struct glh_change, change, diff->changes)
        if (is_worth_a_row(diff, change, top) && changed++ < top)
            add_object(grid, diff, change);
    if (changed > top)
        glh_grid_note(grid, 0, GLH_DIM, "(%u more; --top=all)", changed - top);
    const char *beyond = !diff->new->is_exact ? " by more than sampling noise"
                         : top == G_MAXUINT   ? ""
                                              : " by 0.01% of the total or in size";
    if (changed)
        glh_heading(terminal, "%u of %u objects changed%s", changed, diff->changes->len, beyond);
    else
        glh_heading(terminal, "No object changed%s", beyond);
    glh_grid_print(grid);
}

void glh_view_diff(const struct glh_terminal *terminal, const glh_diff *diff, guint top)
{
    print_side(terminal, "Old      ", diff->old);
    print_side(terminal, "New      ", diff->new);
    glh_paragraph(terminal, GLH_PLAIN, "Source   ", "%s; costs are %s%s",
                  glh_source_name(diff->new->source), diff->new->unit,
                  diff->new->is_exact ? "" : ", and ~ marks a change within sampling noise");
    print_totals(terminal, diff);
    print_objects(terminal, diff, top);
}

static void append_culprits(GString *text, const glh_diff *diff, const glh_gate *gate)
{
    const char *lead = "; most of the rise is in ";
    if (gate->blames_kernel) {
        g_string_append_printf(text, "%sthe kernel (+%s)", lead,
                               glh_seconds(glh_change_in(&diff->total, GLH_DIFF_KERNEL_TIME)).text);
        lead = ", ";
    }
    GLH_EACH_POINTER (const struct glh_change, change, gate->culprits) {
        const glh_object *object = glh_change_object(change);
        g_autofree char *place = glh_place(object->is_named ? object->site : NULL);
        g_string_append_printf(
            text, "%s%s (%s%s+%s)", lead, object->name, place, *place ? ", " : "",
            figure_of(diff, gate->culprits_by, glh_change_in(change, gate->culprits_by)).text);
        lead = ", ";
    }
}

char *glh_diff_verdict_text(const glh_diff *diff, const glh_gate *gate)
{
    static const char *const names[GLH_DIFF_QUANTITIES] = {[GLH_DIFF_COST] = "total cost",
                                                           [GLH_DIFF_ALLOCATIONS] = "allocations",
                                                           [GLH_DIFF_PEAK_BYTES] = "peak bytes",
                                                           [GLH_DIFF_LIVE_BYTES] = "live bytes",
                                                           [GLH_DIFF_CPU_TIME] = "CPU time"};
    enum glh_verdict verdict = gate->verdict;
    if (verdict == GLH_GATE_NO_VERDICT)
        return g_strdup_printf("no verdict: in the %s run, %s",
                               gate->lacking == diff->new ? "new" : "old", gate->cause);
    struct glh_figure change = relative(&diff->total, gate->quantity);
    const char *none = verdict == GLH_GATE_PASSED ? "0%" : "from nothing";
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s: the change in %s (%s) is %s the limit of %g%%",
                    verdict == GLH_GATE_FAILED ? "failed" : "passed", names[gate->quantity],
                    *change.text ? change.text : none,
                    verdict == GLH_GATE_PASSED ? "within" : "above", gate->limit_percent);
    if (verdict == GLH_GATE_UNSURE)
        g_string_append(text,
                        " but within sampling noise; record longer runs, or gate on `glheap sim`");
    append_culprits(text, diff, gate);
    if (gate->quantity == GLH_DIFF_COST && glh_source(diff->new->source)->is_time)
        g_string_append(text, "; kernel time is left out, as it is known only for whole runs");
    return g_string_free(text, false);
}
