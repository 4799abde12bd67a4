/* Intel's precise sampling of loads and stores. */
#include <errno.h>

#include "format/perf_data_source.h"
#include "sampler/perf/pmu.h"
#include "sampler/perf/source.h"
#include "sampler/recovery.h"

/* Retired loads. Sysfs has no name for it, but every processor that offers PEBS to guests has it.
 */
#define ALL_LOADS "event=0xd0,umask=0x81"

/* Level 3 needs a counter that the load event may not use on newer cores. At level 0 the event
 * would open, and give no address. */
static struct glh_open_failure try_precisely(const struct glh_wishes *wishes, struct glh_plan *plan,
                                             struct glh_event *event)
{
    event->attr.precise_ip = 2;
    struct glh_open_failure failure = glh_plan_try(wishes, plan, event);
    if (failure.error != EOPNOTSUPP && failure.error != EINVAL)
        return failure;
    event->attr.precise_ip = 1;
    return glh_plan_try(wishes, plan, event);
}

static bool refuse_description(struct glh_plan *plan, struct glh_pmu pmu, const char *event)
{
    const char *parts[] = {"cannot make sense of ",
                           pmu.name,
                           "/events/",
                           event,
                           " and ",
                           pmu.name,
                           "/format in ",
                           pmu.sysfs,
                           "/bus/event_source/devices"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        glh_text_add(&plan->why_not, parts[i]);
    return glh_refuse(plan, "; please report their contents");
}

static bool describe_loads(const struct glh_wishes *wishes, struct glh_plan *plan,
                           struct glh_pmu pmu, struct glh_event *event)
{
    uint64_t threshold = wishes->settings.min_latency;
    if (!glh_pmu_encode_event(pmu, "mem-loads", &event->attr) ||
        (threshold && !glh_pmu_set_term(pmu, "ldlat", threshold, &event->attr)))
        return refuse_description(plan, pmu, "mem-loads");
    event->led = glh_pmu_has(pmu, "events/", "mem-loads-aux");
    event->leader = (struct perf_event_attr){
        .size = sizeof event->leader, .exclude_kernel = true, .remove_on_exec = true};
    return !event->led || glh_pmu_encode_event(pmu, "mem-loads-aux", &event->leader) ||
           refuse_description(plan, pmu, "mem-loads-aux");
}

static bool plan_loads(const struct glh_wishes *wishes, struct glh_plan *plan, struct glh_pmu pmu)
{
    struct glh_event event = glh_new_event(plan), plain = event;
    if (!describe_loads(wishes, plan, pmu, &event))
        return false;
    struct glh_open_failure failure = try_precisely(wishes, plan, &event);
    /* A hypervisor may offer PEBS, but not the register that holds the threshold. */
    if (failure.error == ENXIO && glh_pmu_encode(pmu, ALL_LOADS, &plain.attr)) {
        failure = try_precisely(wishes, plan, &plain);
        if (!plan->note.length)
            glh_text_add(&plan->note,
                         "This virtual machine has no latency threshold, so loads were sampled "
                         "whatever they cost and their levels may be unknown; --source=timer "
                         "measures time.");
    }
    return !failure.error || glh_refuse_event(wishes, plan, &event, failure);
}

static bool plan_stores(const struct glh_wishes *wishes, struct glh_plan *plan, struct glh_pmu pmu)
{
    if (!glh_pmu_has(pmu, "events/", "mem-stores"))
        return glh_refuse(plan, "this processor cannot sample stores; leave out --stores");
    struct glh_event event = glh_new_event(plan);
    event.stores = true;
    if (!glh_pmu_encode_event(pmu, "mem-stores", &event.attr))
        return refuse_description(plan, pmu, "mem-stores");
    struct glh_open_failure failure = try_precisely(wishes, plan, &event);
    return !failure.error || glh_refuse_event(wishes, plan, &event, failure);
}

static bool refuse_without_pebs(const struct glh_wishes *wishes, struct glh_plan *plan)
{
    if (glh_pmu_has((struct glh_pmu){wishes->sysfs, "ibs_op"}, "", "type"))
        return glh_refuse(plan, "PEBS is Intel's, and this processor is AMD's; use --source=ibs");
    if (!glh_has_core_pmu(wishes->sysfs))
        return glh_refuse_without_pmu(plan);
    return glh_refuse(plan, "the PMU cannot sample memory accesses, as is usual in a virtual "
                            "machine; run on bare metal, with a kernel newer than the processor");
}

/* An event counts only while its thread is on its own kind of core, so each kind needs one. */
static bool plan_pebs(const struct glh_wishes *wishes, struct glh_plan *plan)
{
    for (const char *const *name = glh_core_pmus; *name; name++) {
        struct glh_pmu pmu = {wishes->sysfs, *name};
        if (!glh_pmu_has(pmu, "events/", "mem-loads"))
            continue;
        if (!plan_loads(wishes, plan, pmu) ||
            (wishes->settings.stores && !plan_stores(wishes, plan, pmu)))
            return false;
    }
    return plan->count || refuse_without_pebs(wishes, plan);
}

static bool interpret(const struct glh_reading *reading, const struct glh_perf_sample *record,
                      struct glh_raw_sample *sample)
{
    sample->data_source =
        glh_data_source_with_operation(record->data_source, reading->event->stores);
    sample->access = glh_perf_access(sample->data_source);
    if (record->exact)
        glh_describe_access(sample);
    return true;
}

const struct glh_perf_source glh_pebs = {GLH_SOURCE_PEBS, plan_pebs, interpret};
