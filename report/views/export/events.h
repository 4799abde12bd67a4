/* The events of Cachegrind's and Callgrind's formats, under their names where they have them. */
#pragma once
#include "report/analysis/profile/profile.h"
#include "report/analysis/sim/simulation.h"

enum { GLH_MAX_EVENTS = 24 };

/* Fractions arise where an instruction's events are shared out among its callers. */
struct glh_event_counts {
    double of[GLH_MAX_EVENTS];
};

typedef struct glh_event_list {
    const glh_profile *profile;
    size_t count;
    struct glh_event {
        char name[32];
        const char *meaning;
        int quantity;
        const glh_object *object; /* if the event is the cost of this one alone */
    } events[GLH_MAX_EVENTS];
} glh_event_list;

/* The events that a profile has, then the cost of each of its costliest few objects if asked. */
glh_event_list glh_event_list_of(const glh_profile *profile, bool with_objects);

struct glh_event_counts glh_events_of_access_row(const glh_event_list *list,
                                                 const struct glh_access_row *access_row);

/* Those about instructions, which no access row has. */
struct glh_event_counts glh_events_of_code(const glh_event_list *list,
                                           const struct glh_sim_code *code);

struct glh_event_counts glh_events_of_call(const glh_event_list *list,
                                           const struct glh_sim_call *call);
