/* Wording that several views share. */
#pragma once
#include "report/analysis/profile/profile.h"
#include "report/analysis/sim/simulation.h"
#include "report/views/common/terminal.h"

static inline const char *glh_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* For the timer: "88%" of the probes read as DRAM, "2 of 3", or "not probed". Otherwise empty. */
struct glh_figure glh_residency(const glh_profile *profile, const struct glh_costs *costs);

/* These return new strings. */

/* "prog.c:12", or the function where there is no line; "" for NULL. */
char *glh_place(const struct glh_location *location);

/* "prog.c:12" for the heap, and "global prog.c:3" for the rest. */
char *glh_origin(const glh_object *object);

/* "prices 80%, table 15%, 3 more", of their sum, with no more than `most` names. */
char *glh_list_object_costs(const GArray *object_costs, guint most);

/* The same for access rows, joined by object and field: "prices.amount 80%, ...". With `only`, that
 * object's fields alone. */
char *glh_list_access_rows(const GPtrArray *access_rows, const glh_object *only, guint most);

/* "prog.c:12 80%, :14 15%, 3 more". */
char *glh_list_lines(const glh_object *object, guint most);

/* "prices.amount", or "prices". */
char *glh_access_row_name(const struct glh_access_row *access_row);

/* "1,024 bytes in 2 blocks". */
char *glh_leak_amount(struct glh_leak_total total);

/* Sentences on what the model charges and what it leaves out. */
char *glh_simulation_limits(const struct glh_simulation *simulation);
