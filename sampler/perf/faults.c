/* Page faults, which the kernel reports with their addresses on any machine. */
#include "sampler/perf/source.h"
#include "sampler/recovery.h"

static bool plan_faults(const struct glh_request *request, struct glh_event_plan *plan)
{
    struct glh_perf_event event = glh_new_event(plan);
    event.attr.type = PERF_TYPE_SOFTWARE;
    event.attr.config = PERF_COUNT_SW_PAGE_FAULTS;
    struct glh_open_failure failure = glh_plan_try(request, plan, &event);
    return !failure.error || glh_refuse_event(request, plan, &event, failure);
}

static bool interpret(const struct glh_record_origin *origin, const struct glh_perf_sample *record,
                      struct glh_raw_sample *sample)
{
    (void)origin, (void)record;
    sample->data_source = 0;
    sample->access = GLH_FAULTED;
    glh_describe_access(sample);
    return true;
}

const struct glh_perf_source glh_faults = {GLH_SOURCE_FAULTS, plan_faults, interpret};
