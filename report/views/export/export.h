/* Profiles in other tools' formats; docs/page-and-exports.md says what each holds. */
#pragma once
#include "report/analysis/profile/profile.h"

/* Appends the whole file to `out`, or fails with why this profile cannot fill it. */
typedef bool glh_exporter(const glh_profile *profile, GString *out, GError **error);

glh_exporter glh_export_callgrind, glh_export_cachegrind, glh_export_massif, glh_export_pprof,
    glh_export_folded, glh_export_csv;

/* For the exporters. */

/* Fails for a profile in which nothing has a cost. */
bool glh_export_needs_costs(const glh_profile *profile, GError **error);

/* Most formats take only integers, so this gives seconds as nanoseconds. */
double glh_export_cost(const glh_profile *profile, double cost);

/* Appends foreign text with no control characters, and with '_' for each of the `reserved`. */
void glh_export_append(GString *out, const char *text, const char *reserved);

/* The "desc:" and "cmd:" lines that start Valgrind's formats. */
void glh_export_valgrind_heading(const glh_profile *profile, GString *out);
