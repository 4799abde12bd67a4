#include "sampler/perf/source.h"

#include <errno.h>
#include <time.h>

#include "sampler/machine.h"
#include "sampler/perf/pmu.h"
#include "sampler/timer.h"

bool glh_has_core_pmu(const char *sysfs)
{
    for (const char *const *name = glh_core_pmus; *name; name++) {
        if (glh_pmu_has((struct glh_pmu){sysfs, *name}, "", "type"))
            return true;
    }
    return false;
}

/* A ring is drained at each tick that finds its thread running. It has room for several. */
static uint32_t ring_bytes_for(uint32_t rate)
{
    enum { TICKS = 8, MOST_BYTES = 1 << 20 };
    uint32_t wanted = rate * TICKS / glh_tick_rate() * GLH_RECORD_BYTES, bytes = GLH_RECORD_BYTES;
    while (bytes < wanted && bytes < MOST_BYTES)
        bytes *= 2;
    return bytes;
}

/* In frequency mode the kernel holds the rate without a descriptor of ours. It and wakeup_events
 * each keep PEBS from holding records back until their blocks have been freed. A pinned event keeps
 * its counter while others, such as the launcher's totals, take turns. */
struct glh_perf_event glh_new_event(const struct glh_event_plan *plan)
{
    return (struct glh_perf_event){
        .source = plan->source,
        .ring_bytes = ring_bytes_for(plan->rate),
        .attr = {.size = sizeof(struct perf_event_attr),
                 .freq = true,
                 .sample_freq = plan->rate,
                 .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                                PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD |
                                PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER |
                                PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC,
                 .sample_regs_user = glh_saved_register_mask,
                 .sample_stack_user = GLH_STACK_COPY_BYTES,
                 .use_clockid = true,
                 .clockid = CLOCK_MONOTONIC,
                 .pinned = true,
                 .exclude_kernel = true,
                 .wakeup_events = 1}};
}

struct glh_open_failure glh_plan_try(const struct glh_request *request, struct glh_event_plan *plan,
                                     const struct glh_perf_event *event)
{
    if (!request->may_try_perf)
        return (struct glh_open_failure){EPERM};
    if (plan->count == GLH_MOST_EVENTS)
        return (struct glh_open_failure){ENOSPC};
    struct glh_open_failure failure = glh_event_try(event);
    if (!failure.error)
        plan->events[plan->count++] = *event;
    return failure;
}

bool glh_refuse(struct glh_event_plan *plan, const char *why_not)
{
    glh_text_add(&plan->why_not, why_not);
    return false;
}

bool glh_refuse_without_pmu(struct glh_event_plan *plan)
{
    return glh_refuse(plan, "there is no PMU here, as in most virtual machines; run on bare metal, "
                            "or have the hypervisor expose one");
}

/* Level 2 keeps the kernel's own samples back. Debian and Ubuntu add levels that forbid all. */
static bool refuse_access(struct glh_event_plan *plan, const struct glh_perf_event *event)
{
    unsigned needed = event->attr.exclude_kernel ? 2 : 1;
    int64_t level = glh_kernel_setting("perf_event_paranoid", -1);
    if (level <= needed) {
        glh_text_add(&plan->why_not, "access to perf_event is denied; check that "
                                     "kernel.perf_event_paranoid is at most ");
        glh_text_add_number(&plan->why_not, needed);
        return glh_refuse(plan, ", and that SELinux, AppArmor and seccomp allow perf_event_open");
    }
    glh_text_add(&plan->why_not, "kernel.perf_event_paranoid is ");
    glh_text_add_number(&plan->why_not, level);
    glh_text_add(&plan->why_not, ", which forbids this; run `sudo sysctl "
                                 "kernel.perf_event_paranoid=");
    glh_text_add_number(&plan->why_not, needed);
    return glh_refuse(plan, "`");
}

static const char *cause_of(int error)
{
    switch (error) {
    case EPERM:
        return "the kernel's security policy or its lockdown forbids perf_event_open; ask for "
               "CAP_PERFMON";
    case ENOSYS:
        return "this kernel has no perf_event; use one built with CONFIG_PERF_EVENTS";
    case E2BIG:
    case EINVAL:
        return "the kernel does not understand the event, and is probably too old; use one that "
               "is newer than the processor";
    case ENOENT:
    case ENODEV:
    case ENXIO:
    case EOPNOTSUPP:
        return "the PMU cannot sample this event, as is usual in a virtual machine; run on bare "
               "metal";
    case ENODATA:
        return "this processor's loads need the event mem-loads-aux, which sysfs does not list; "
               "use a newer kernel";
    case EBUSY:
    case ENOSPC:
        return "another profiler holds the PMU; stop it";
    case EMFILE:
    case ENFILE:
        return "no file descriptor is free; raise `ulimit -n`";
    default:
        return "perf_event_open failed; `dmesg` may say why";
    }
}

bool glh_refuse_event(const struct glh_request *request, struct glh_event_plan *plan,
                      const struct glh_perf_event *event, struct glh_open_failure failure)
{
    if (!request->may_try_perf)
        return glh_refuse(plan, "a seccomp filter might kill the program for perf_event_open; "
                                "`glheap record` finds out whether it does");
    if (failure.mapping)
        return glh_refuse(plan, "there is too little locked memory for the ring of samples; raise "
                                "`ulimit -l` or kernel.perf_event_mlock_kb");
    if (failure.error == EACCES)
        return refuse_access(plan, event);
    if ((failure.error == EPERM || failure.error == ENOSYS) && glh_seccomp_filters())
        return glh_refuse(plan, "a seccomp profile, such as a container's, forbids "
                                "perf_event_open; allow it there (Docker: --cap-add=PERFMON)");
    glh_text_add(&plan->why_not, cause_of(failure.error));
    glh_text_add(&plan->why_not, " (errno ");
    glh_text_add_number(&plan->why_not, failure.error);
    return glh_refuse(plan, ")");
}
