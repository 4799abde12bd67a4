/* The events that a simulation can be ranked by. */
#pragma once
#include "report/analysis/profile/profile.h"
#include "report/analysis/sim/simulation.h"

enum glh_event_need { GLH_NEEDS_DATA, GLH_NEEDS_CALLS, GLH_NEEDS_BRANCHES };

struct glh_sort_event {
    const char *name;
    const char *callgrind_name; /* or NULL */
    const char *heading;
    enum glh_event_need need;
    /* It is the reads and writes that got as far as `level`, or else these members' sum. */
    bool has_reads, has_writes;
    enum glh_sim_level level;
    size_t members[2]; /* offsets in struct glh_events; 0 for none */
};

/* By either name, in any case. Fails unless the profile has counted it. */
const struct glh_sort_event *glh_sort_event_named(const glh_profile *profile, const char *name,
                                                  GError **error);

uint64_t glh_event_count(const struct glh_sort_event *event, const struct glh_events *counts);
uint64_t glh_event_count_in(const struct glh_sort_event *event, const struct glh_costs *costs);

/* Sorts the simulation's lines, functions, calls and threads and, for an event of data, the objects
 * and the groups. */
void glh_profile_sort(glh_profile *profile, const struct glh_sort_event *event);
