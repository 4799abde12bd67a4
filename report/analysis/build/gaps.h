/* What a run lacks, process by process. Every view warns from this list, and every gate asks it. */
#pragma once
#include "report/analysis/profile/profile.h"

/* The format gives the gap's text. */
void glh_gap_add(glh_profile *profile, struct glh_gap gap, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

struct glh_part;
void glh_gaps_add(struct glh_part *part);

/* Whether a counter or a note with this metadata key is told as a gap. */
bool glh_counts_a_gap(const char *key);
bool glh_notes_a_gap(const char *key);
