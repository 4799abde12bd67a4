/* What each source provides: the events to open in every thread, and what their samples mean. */
#pragma once
#include "base/text.h"
#include "sampler/perf/ring.h"
#include "sampler/saved_state.h"

enum { GLH_MOST_EVENTS = 7 }; /* loads and stores on three kinds of core, and page faults */

struct glh_request {
    struct glh_settings settings;
    const char *sysfs;
    bool may_try_perf; /* or else a seccomp filter might kill the process for it */
    bool has_several_nodes;
};

struct glh_event_plan {
    struct glh_perf_event events[GLH_MOST_EVENTS];
    unsigned count;
    const struct glh_perf_source *source; /* of the events that are being added, */
    uint32_t rate;                        /* and their rate */
    uint32_t min_latency;                 /* for a source whose hardware does not apply it */
    struct glh_text why_not; /* the cause and the remedy, if the source cannot be used */
    struct glh_text note;    /* for the report, if it can */
};

struct glh_record_origin {
    const struct glh_event_plan *plan;
    const struct glh_perf_event *event;
    struct glh_saved_state *state;
    unsigned turn; /* see glh_recover */
};

struct glh_perf_source {
    enum glh_source source;
    /* Adds events that are known to open, or says why not. */
    bool (*plan)(const struct glh_request *request, struct glh_event_plan *plan);
    /* Completes a sample that holds the record's own fields. False drops it. */
    bool (*interpret)(const struct glh_record_origin *origin, const struct glh_perf_sample *record,
                      struct glh_raw_sample *sample);
    /* Of a hardware source: whether sysfs lists it, usable or not. */
    bool (*is_listed)(const char *sysfs);
};

extern const struct glh_perf_source glh_faults, glh_task_clock;

/* An event that samples user mode at the plan's rate; it lacks its type and config. */
struct glh_perf_event glh_new_event(const struct glh_event_plan *plan);

/* Adds the event to the plan if it opens. Fails with EPERM if perf_event may not be tried. */
struct glh_open_failure glh_plan_try(const struct glh_request *request, struct glh_event_plan *plan,
                                     const struct glh_perf_event *event);

/* These put the cause and its remedy in plan->why_not, and return false. */
bool glh_refuse(struct glh_event_plan *plan, const char *why_not);
bool glh_refuse_event(const struct glh_request *request, struct glh_event_plan *plan,
                      const struct glh_perf_event *event, struct glh_open_failure failure);
bool glh_refuse_without_pmu(struct glh_event_plan *plan);

/* True if the kernel knows the processor's own counters. */
bool glh_has_core_pmu(const char *sysfs);

/* Each processor's folder defines these two lists, which end with NULL. */
extern const struct glh_perf_source *const glh_hardware_sources[];
/* The PMU of a processor with one kind of core, and then those of a hybrid one's kinds. */
extern const char *const glh_core_pmus[];
