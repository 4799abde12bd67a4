/* AMD's instruction-based sampling, which follows micro-operations of every kind. */
#include <errno.h>

#include "sampler/perf/pmu.h"
#include "sampler/recovery.h"
#include "sampler/x86_64/sources.h"

static bool refuse_without_ibs(const struct glh_request *request, struct glh_event_plan *plan)
{
    if (!glh_has_core_pmu(request->sysfs))
        return glh_refuse_without_pmu(plan);
    if (glh_pebs.is_listed(request->sysfs))
        return glh_refuse(plan, "IBS is AMD's, and this processor is Intel's; use --source=pebs");
    return glh_refuse(plan, "the PMU has no IBS, which a virtual machine hides and firmware can "
                            "turn off; run on bare AMD metal, with IBS on in the firmware");
}

/* The saved stack pointer is that of the interrupt, which comes some instructions after the sampled
 * one. A call chain of one entry gives the instruction that goes with it. */
static void ask_for_interrupted_pc(struct perf_event_attr *attr)
{
    attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
    attr->sample_max_stack = 1;
    attr->exclude_callchain_kernel = true;
}

static bool plan_ibs(const struct glh_request *request, struct glh_event_plan *plan)
{
    struct glh_pmu pmu = {request->sysfs, "ibs_op"};
    struct glh_perf_event event = glh_new_event(plan);
    if (!glh_pmu_encode(pmu, "", &event.attr))
        return refuse_without_ibs(request, plan);
    glh_pmu_set_term(pmu, "cnt_ctl", 1, &event.attr); /* count operations, where it can */
    /* Before Linux 6.14 the kernel's own samples cannot be left out, and `interpret` drops them. */
    event.attr.exclude_kernel = glh_pmu_set_term(pmu, "swfilt", 1, &event.attr);
    ask_for_interrupted_pc(&event.attr);
    /* The hardware's own threshold starts at 128 cycles, and keeps only misses of L3. */
    plan->min_latency = request->settings.min_latency;
    struct glh_open_failure failure = glh_plan_try(request, plan, &event);
    if (failure.error == EINVAL && !event.attr.exclude_kernel)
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
    if (record->exact)
        glh_describe_access(sample);
    return true;
}

static bool is_listed(const char *sysfs)
{
    return glh_pmu_has((struct glh_pmu){sysfs, "ibs_op"}, "", "type");
}

const struct glh_perf_source glh_ibs = {GLH_SOURCE_IBS, plan_ibs, interpret, is_listed};
