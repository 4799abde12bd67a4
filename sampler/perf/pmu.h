/* A performance monitoring unit, as sysfs describes it. */
#pragma once
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

struct glh_pmu {
    const char *sysfs;
    const char *name;
};

/* `folder` is "", "events/", "format/" or "caps/". */
bool glh_pmu_has(struct glh_pmu pmu, const char *folder, const char *file);
bool glh_pmu_number(struct glh_pmu pmu, const char *folder, const char *file, uint64_t *number);

/* Puts `value` in the bits that format/TERM names, in place of what they held. */
bool glh_pmu_set_term(struct glh_pmu pmu, const char *term, uint64_t value,
                      struct perf_event_attr *attr);

/* Sets the type, and the terms of a list such as "event=0xcd,umask=0x1,ldlat=3". */
bool glh_pmu_encode(struct glh_pmu pmu, const char *terms, struct perf_event_attr *attr);

/* The same for the list in events/EVENT. */
bool glh_pmu_encode_event(struct glh_pmu pmu, const char *event, struct perf_event_attr *attr);
