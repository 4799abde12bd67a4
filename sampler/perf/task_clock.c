/* Drives the timer source faster than the kernel's tick. */
#include "sampler/perf/source.h"
#include "sampler/recovery.h"

static bool plan_task_clock(const struct glh_request *request, struct glh_event_plan *plan)
{
    struct glh_perf_event event = glh_new_event(plan);
    event.attr.type = PERF_TYPE_SOFTWARE;
    event.attr.config = PERF_COUNT_SW_TASK_CLOCK;
    event.attr.sample_type &= ~(PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD);
    event.attr.freq = false;
    event.attr.sample_period = 1000000000 / plan->rate;
    struct glh_open_failure failure = glh_plan_try(request, plan, &event);
    return !failure.error || glh_refuse_event(request, plan, &event, failure);
}

static bool interpret(const struct glh_record_origin *origin, const struct glh_perf_sample *record,
                      struct glh_raw_sample *sample)
{
    (void)record;
    glh_recover(&origin->state->registers, origin->turn, sample);
    return true;
}

const struct glh_perf_source glh_task_clock = {GLH_SOURCE_TIMER, plan_task_clock, interpret};
