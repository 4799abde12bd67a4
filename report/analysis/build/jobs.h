/* The processes and ranks that belong to the recordings at hand, whether they are here or not. */
#pragma once
#include "report/analysis/profile/profile.h"

/* Fails if the profile's runs are ranks of different jobs. */
bool glh_jobs_check(const glh_profile *profile, GError **error);

/* Adds a gap for each job that lacks ranks. */
void glh_jobs_find_missing_ranks(glh_profile *profile);

/* Sets `has_successor`, and gives the launcher's word on a process's end to its last program. */
void glh_link_execs(glh_profile *profile);
