/* The sections and phrases that the terminal's views are made of. A section prints nothing if the
 * profile has nothing for it. */
#pragma once
#include "report/views/text/report.h"

struct glh_page {
    const struct glh_terminal *terminal;
    const glh_profile *profile;
    guint top;
};

void glh_section_objects(const struct glh_page *page);

void glh_section_imbalance(const struct glh_page *page);
void glh_section_phases(const struct glh_page *page);
void glh_section_lines_of(const struct glh_page *page, const glh_object *object);
void glh_section_layout(const struct glh_page *page, const glh_object *object);
void glh_section_sharing(const struct glh_page *page);
void glh_section_sharing_of(const struct glh_page *page, const glh_object *object);

/* Where the accesses were served, for sources that know. */
void glh_section_object_levels(const struct glh_page *page);
void glh_section_group_levels(const struct glh_page *page, const char *head,
                              const GPtrArray *groups);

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

/* For the timer: "88%" of the probes read as DRAM, "2 of 3", or "not probed". Otherwise empty. */
struct glh_figure glh_residency(const glh_profile *profile, const struct glh_costs *costs);

/* These return new strings. */

/* "prog.c:12", or the function where there is no line; "" for NULL. */
char *glh_place(const struct glh_location *location);

/* "prog.c:12" for the heap, and "global prog.c:3" for the rest. */
char *glh_origin(const glh_object *object);

/* "prices 80%, table 15%, 3 more", of their sum, with no more than `most` names. */
char *glh_list_portions(const GArray *portions, guint most);

/* The same for touches, joined by object and field: "prices.amount 80%, ...". With `only`, that
 * object's fields alone. */
char *glh_list_touches(const GPtrArray *touches, const glh_object *only, guint most);

/* "prog.c:12 80%, :14 15%, 3 more". */
char *glh_list_lines(const glh_object *object, guint most);

/* "prices.amount", or "prices". */
char *glh_touch_name(const struct glh_touch *touch);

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

static inline const char *glh_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
