#include "sampler/check.h"

#include <errno.h>

#include "arch_syscall.h"
#include "sampler/machine.h"
#include "sampler/memory.h"
#include "sampler/numa.h"
#include "sampler/perf/descriptors.h"
#include "sampler/perf/pmu.h"
#include "sampler/perf/source.h"
#include "sampler/sampler.h"

uint32_t glh_check_filters(void)
{
    return glh_seccomp_filters();
}

static void do_nothing(void *unused)
{
    (void)unused;
}

void glh_check_risky_calls(const char *sysfs)
{
    struct glh_settings settings = {.source = GLH_SOURCE_FAULTS};
    glh_sampling_choose(&settings, sysfs, 0);
    uint64_t copy;
    glh_allow_risky_calls(true);
    glh_copy_anywhere((uint64_t)&settings, sizeof copy, &copy);
    GLH_SYSCALL(__NR_mincore, 0, 0, &copy);
    glh_call_with_own_descriptors(do_nothing, NULL);
    glh_numa_locate(&(struct glh_raw_sample){.recovery = GLH_ADDRESS_EXACT});
}

unsigned glh_check_hybrid_pmus(const char *sysfs, uint32_t types[GLH_MOST_CORE_KINDS])
{
    unsigned count = 0;
    for (const char *const *name = glh_core_pmus + 1; *name; name++) {
        uint64_t type;
        if (count < GLH_MOST_CORE_KINDS &&
            glh_pmu_number((struct glh_pmu){sysfs, *name}, "", "type", &type))
            types[count++] = (uint32_t)type;
    }
    return count;
}

void glh_check_explain(const char *sysfs, int error, char *text, size_t capacity)
{
    struct glh_event_plan plan = {.why_not = glh_text_in(text, capacity)};
    if (!glh_has_core_pmu(sysfs))
        glh_refuse_without_pmu(&plan);
    else if (error == ENOENT || error == EINVAL || error == EOPNOTSUPP || error == ENXIO)
        glh_refuse(&plan, "neither PAPI nor the kernel has such a counter for this processor");
    else
        glh_refuse_event(&(struct glh_request){.may_try_perf = true}, &plan,
                         &(struct glh_perf_event){.attr.exclude_kernel = true},
                         (struct glh_open_failure){error});
}
