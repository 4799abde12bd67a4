/* The sections that the terminal's views are made of. A section prints nothing if the profile has
 * nothing for it. */
#pragma once
#include "report/analysis/build/leaks.h"
#include "report/views/common/phrases.h"
#include "report/views/text/text.h"

struct glh_page {
    const struct glh_terminal *terminal;
    const glh_profile *profile;
    guint top;
};

void glh_section_objects(const struct glh_page *page);

void glh_section_imbalance(const struct glh_page *page);
void glh_section_phases(const struct glh_page *page);
void glh_section_lines_of(const struct glh_page *page, const glh_object *object);

/* A pool's cost by type and variable: of the costly ones, or of one. */
void glh_section_contents(const struct glh_page *page);
void glh_section_contents_of(const struct glh_page *page, const glh_object *object, guint most);

void glh_section_layout(const struct glh_page *page, const glh_object *object);
void glh_section_numa(const struct glh_page *page);
void glh_section_numa_of(const struct glh_page *page, const glh_object *object);
void glh_section_sharing(const struct glh_page *page);
void glh_section_sharing_of(const struct glh_page *page, const glh_object *object);

/* Where the accesses were served, for sources that know. */
void glh_section_object_levels(const struct glh_page *page);
void glh_section_group_levels(const struct glh_page *page, const char *head,
                              const GPtrArray *groups);

void glh_section_leaks(const struct glh_page *page);
void glh_section_leaks_of(const struct glh_page *page, const glh_object *object);
void glh_section_usage(const struct glh_terminal *terminal, const glh_object *object);
void glh_section_findings(const struct glh_terminal *terminal, const glh_profile *profile);

/* The caches and their totals, whatever --explain and --calls counted, and the model's limits. */
void glh_section_simulation(const struct glh_terminal *terminal, const glh_profile *profile,
                            guint top);
void glh_section_explanation(const struct glh_page *page);
void glh_section_calls(const struct glh_page *page);
void glh_section_thread_instructions(const struct glh_page *page);

/* Why one object missed, by line, and what evicted it. */
void glh_section_simulated_object(const struct glh_terminal *terminal, const glh_profile *profile,
                                  const glh_object *object, guint top);

extern const char *const glh_grouping_heads[GLH_GROUPING_COUNT];

/* "L1", "L2" and "L3". */
extern const char *const glh_cache_heads[GLH_SIM_DRAM];

/* Live bytes over time, stacked by the first objects of `largest` (struct glh_holding). */
void glh_view_heap_chart(const struct glh_terminal *terminal, const glh_profile *profile,
                         const GArray *series, const GArray *largest);

/* What the chart draws the object at this index of `largest` with. */
const char *glh_chart_glyph(const struct glh_terminal *terminal, guint index);
enum glh_style glh_chart_style(guint index);

/* A call stack, innermost first, after `leaf` if there is one. */
void glh_print_frames(const struct glh_page *page, const struct glh_location *leaf,
                      const struct glh_stack *stack);

/* The command, on one line. */
void glh_print_title(const struct glh_terminal *terminal, const glh_profile *profile);

/* The warnings that cast doubt on the figures; `except` lists kinds, and ends with NULL. */
void glh_print_warnings(const struct glh_terminal *terminal, const glh_profile *profile);
void glh_print_warnings_but(const struct glh_terminal *terminal, const glh_profile *profile,
                            const char *const *except);

/* The columns of a cost, its share and the share's margin, and their three cells. The share is of
 * `whole`, or of the profile for NULL. */
void glh_add_cost_columns(glh_grid *grid, const glh_profile *profile);
void glh_add_cost_cells(glh_grid *grid, const glh_profile *profile, const struct glh_costs *costs,
                        const glh_object *whole);

/* Too small for a row, unless the user asked for more rows. */
static inline bool glh_is_negligible(const struct glh_page *page, const struct glh_costs *costs)
{
    bool is_stray = !page->profile->is_exact && costs->samples < 3 && costs->share < 0.01;
    return page->top <= GLH_DEFAULT_TOP && (costs->share < 0.001 || is_stray);
}

static inline enum glh_style glh_share_style(double share)
{
    return share >= 0.2 ? GLH_BAD : share >= 0.05 ? GLH_WARNING : GLH_PLAIN;
}
