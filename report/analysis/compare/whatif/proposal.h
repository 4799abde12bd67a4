/* The changes that would test a finding. */
#pragma once
#include "report/analysis/compare/whatif/change.h"

/* Appends them to a glh_changes_new array, but none that it has or that cannot apply. */
void glh_propose_changes(const glh_profile *profile, const struct glh_finding *finding,
                         GPtrArray *changes);
