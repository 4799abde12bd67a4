/* The rules that finding.c applies. Each fills in a finding that has its kind and object, and
 * leaves the share 0 unless the evidence holds. */
#pragma once
#include "report/analysis/advice/finding.h"
#include "report/analysis/profile/layout.h"

/* A finding needs this share of the cost, and this many samples where that is an estimate. */
#define GLH_FINDING_SHARE 0.1
enum { GLH_FINDING_SAMPLES = 20 };

void glh_find_hot_fields(glh_profile *profile, struct glh_finding *finding);
void glh_find_layout_walk(glh_profile *profile, struct glh_finding *finding);
void glh_find_conflict(glh_profile *profile, struct glh_finding *finding);
void glh_find_churn(glh_profile *profile, struct glh_finding *finding);

/* A step's temporaries go back to the kernel together and make one finding, which the costliest
 * has. */
struct glh_finding glh_find_refaulting(const glh_profile *profile);

void glh_find_false_sharing(glh_profile *profile, struct glh_finding *finding);

/* Adds up the object's loops that show something, if they have enough samples. */
void glh_finding_add_uses(struct glh_finding *finding, bool (*shows)(const struct glh_use *use));

bool glh_use_waits_for_dram(const struct glh_use *use);

/* Whether a use walks down a column of rows that are blocks of their own. */
bool glh_use_crosses_rows(const struct glh_use *use);
