/* AMD's instruction-based sampling, which follows micro-operations of every kind. */
#include <errno.h>

#include "sampler/perf/pmu.h"
#include "sampler/recovery.h"
#include "sampler/x86_64/sources.h"

static bool refuse_without_ibs(const struct glh_request *request, struct glh_plan *plan)
{
    if (!glh_has_core_pmu(request->sysfs))
        return glh_refuse_without_pmu(plan);
    if (glh_pebs.is_listed(request->sysfs))
        return glh_refuse(plan, "IBS is AMD's, and this processor is Intel's; use --source=pebs");
    return glh_refuse(plan, "the PMU has no IBS, which a virtual machine hides and firmware can "
                            "turn off; run on bare AMD metal, with IBS on in the firmware");
}

/* Without the kernel's filter, samples fall in system calls too, and a signal would cut those
 * short. So the event stays silent. */
static void include_kernel(struct glh_plan *plan, struct glh_event *event)
{
    event->attr.exclude_kernel = false;
    event->silent = true;
    glh_text_add(&plan->note, "This kernel's IBS has no swfilt (Linux 6.14), so samples were "
                              "resolved up to a tick late: blocks that live for less than that, "
                              "and callers, may be wrong.");
}

static bool plan_ibs(const struct glh_request *request, struct glh_plan *plan)
{
    struct glh_pmu pmu = {request->sysfs, "ibs_op"};
    struct glh_event event = glh_new_event(plan);
    if (!glh_pmu_encode(pmu, "", &event.attr))
        return refuse_without_ibs(request, plan);
    glh_pmu_set_term(pmu, "cnt_ctl", 1, &event.attr); /* count operations, where it can */
    if (!glh_pmu_set_term(pmu, "swfilt", 1, &event.attr))
        include_kernel(plan, &event);
    /* The hardware's own threshold starts at 128 cycles, and keeps only misses of L3. */
    plan->min_latency = request->settings.min_latency;
    struct glh_open_failure failure = glh_plan_try(request, plan, &event);
    if (failure.error == EINVAL && event.silent)
        return glh_refuse(plan, "this kernel is too old to follow a thread with IBS; use Linux 6.2 "
                                "or later, or `perf mem record -a` and `glheap import`");
    return !failure.error || glh_refuse_event(request, plan, &event, failure);
}

static bool interpret(const struct glh_record_origin *origin, const struct glh_perf_sample *record,
                      struct glh_raw_sample *sample)
{
    sample->access = glh_perf_access(record->data_source);
    if (!sample->access || !record->in_user_mode || !record->address ||
        (sample->access & GLH_READ && record->latency < origin->plan->min_latency))
        return false;
    if (record->exact && !origin->event->silent) /* old code may be gone by now */
        glh_describe_access(sample);
    return true;
}

static bool is_listed(const char *sysfs)
{
    return glh_pmu_has((struct glh_pmu){sysfs, "ibs_op"}, "", "type");
}

const struct glh_perf_source glh_ibs = {GLH_SOURCE_IBS, plan_ibs, interpret, is_listed};
