/* Chooses the source for a process. */
#pragma once
#include "sampler/perf/source.h"

struct glh_choice {
    struct glh_sampling_status status;
    const struct glh_perf_source *perf; /* NULL for the POSIX timer */
    struct glh_event_plan plan;
    uint32_t tick_rate;
    uint32_t timer_rate; /* of the POSIX timer, if that is or becomes the source */
    bool is_automatic;   /* hardware that `auto` chose, which may open and yet give nothing */
};

/* False if a source that was asked for by name cannot be used; status.why_not says why. */
bool glh_choose(struct glh_request request, struct glh_choice *choice);
