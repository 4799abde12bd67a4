/* Intel's precise sampling of loads and stores. */
#include <asm/perf_regs.h>
#include <errno.h>

#include "format/perf_data_source.h"
#include "sampler/perf/pmu.h"
#include "sampler/recovery.h"
#include "sampler/x86_64/sources.h"

/* Level 3 needs a counter that the load event may not use on newer cores. At level 0 the event
 * would open, and give no address. */
static struct glh_open_failure try_precisely(const struct glh_request *request,
                                             struct glh_event_plan *plan,
                                             struct glh_perf_event *event)
{
    /* Only then are the registers those of the access, and not those of the later interrupt. */
    event->attr.sample_type |= PERF_SAMPLE_REGS_INTR;
    event->attr.sample_regs_intr = 1 << PERF_REG_X86_SP;
    event->attr.precise_ip = 2;
    struct glh_open_failure failure = glh_plan_try(request, plan, event);
    if (failure.error != EOPNOTSUPP && failure.error != EINVAL)
        return failure;
    event->attr.precise_ip = 1;
    return glh_plan_try(request, plan, event);
}

static bool refuse_description(struct glh_event_plan *plan, struct glh_pmu pmu, const char *event)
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

static bool describe_loads(const struct glh_request *request, struct glh_event_plan *plan,
                           struct glh_pmu pmu, struct glh_perf_event *event)
{
    uint64_t threshold = request->settings.min_latency;
    if (!glh_pmu_encode_event(pmu, "mem-loads", &event->attr) ||
        (threshold && !glh_pmu_set_term(pmu, "ldlat", threshold, &event->attr)))
        return refuse_description(plan, pmu, "mem-loads");
    event->has_leader = glh_pmu_has(pmu, "events/", "mem-loads-aux");
    event->leader = (struct perf_event_attr){.size = sizeof event->leader,
                                             .pinned = true,
                                             .exclude_kernel = true,
                                             .use_clockid = true,
                                             .clockid = event->attr.clockid};
    event->attr.pinned = !event->has_leader; /* only a leader may be */
    return !event->has_leader || glh_pmu_encode_event(pmu, "mem-loads-aux", &event->leader) ||
           refuse_description(plan, pmu, "mem-loads-aux");
}

/* A hypervisor may offer PEBS without the latency threshold (ENXIO). Other load events would open
 * there, but their samples have no latency, so they cannot rank objects. */
static bool plan_loads(const struct glh_request *request, struct glh_event_plan *plan,
                       struct glh_pmu pmu)
{
    struct glh_perf_event event = glh_new_event(plan);
    if (!describe_loads(request, plan, pmu, &event))
        return false;
    struct glh_open_failure failure = try_precisely(request, plan, &event);
    if (failure.error == ENXIO)
        return glh_refuse(plan, "PEBS cannot measure the latency of loads here, as is usual in a "
                                "virtual machine; run on bare metal");
    return !failure.error || glh_refuse_event(request, plan, &event, failure);
}

static bool plan_stores(const struct glh_request *request, struct glh_event_plan *plan,
                        struct glh_pmu pmu)
{
    if (!glh_pmu_has(pmu, "events/", "mem-stores"))
        return glh_refuse(plan, "this processor cannot sample stores; leave out --stores");
    struct glh_perf_event event = glh_new_event(plan);
    event.stores = true;
    if (!glh_pmu_encode_event(pmu, "mem-stores", &event.attr))
        return refuse_description(plan, pmu, "mem-stores");
    struct glh_open_failure failure = try_precisely(request, plan, &event);
    return !failure.error || glh_refuse_event(request, plan, &event, failure);
}

static bool refuse_without_pebs(const struct glh_request *request, struct glh_event_plan *plan)
{
    if (glh_ibs.is_listed(request->sysfs))
        return glh_refuse(plan, "PEBS is Intel's, and this processor is AMD's; use --source=ibs");
    if (!glh_has_core_pmu(request->sysfs))
        return glh_refuse_without_pmu(plan);
    return glh_refuse(plan, "the PMU cannot sample memory accesses, as is usual in a virtual "
                            "machine; run on bare metal, with a kernel newer than the processor");
}

/* An event counts only while its thread is on its own kind of core, so each kind needs one. */
static bool plan_pebs(const struct glh_request *request, struct glh_event_plan *plan)
{
    for (const char *const *name = glh_core_pmus; *name; name++) {
        struct glh_pmu pmu = {request->sysfs, *name};
        if (!glh_pmu_has(pmu, "events/", "mem-loads"))
            continue;
        if (!plan_loads(request, plan, pmu) ||
            (request->settings.stores && !plan_stores(request, plan, pmu)))
            return false;
    }
    return plan->count || refuse_without_pebs(request, plan);
}

/* The registers are as the instruction left them, but its unwind rule is for those that it found.
 * A load from just below the stack pointer was a pop or a return. */
static void undo_pop(ucontext_t *registers, uint64_t address)
{
    greg_t *sp = &registers->uc_mcontext.gregs[REG_RSP];
    if (address == *sp - sizeof *sp)
        *sp = (greg_t)address;
}

static bool interpret(const struct glh_record_origin *origin, const struct glh_perf_sample *record,
                      struct glh_raw_sample *sample)
{
    sample->data_source =
        glh_data_source_with_operation(record->data_source, origin->event->stores);
    sample->access = glh_perf_access(sample->data_source);
    if (record->exact && sample->access == GLH_READ)
        undo_pop(&origin->state->registers, record->address);
    if (record->exact)
        glh_describe_access(sample);
    return true;
}

static bool is_listed(const char *sysfs)
{
    for (const char *const *name = glh_core_pmus; *name; name++) {
        if (glh_pmu_has((struct glh_pmu){sysfs, *name}, "events/", "mem-loads"))
            return true;
    }
    return false;
}

const struct glh_perf_source glh_pebs = {GLH_SOURCE_PEBS, plan_pebs, interpret, is_listed};
