#include "sim/tool/events.h"

#include "sim/tool/calls.h"
#include "sim/tool/loading.h"
#include "sim/tool/samples.h"
#include "sim/tool/timing.h"
#include "sim/tool/trace.h"
#include "sim/tool/whatif.h"
#include "sim/tool/window.h"

enum { USUAL_LINE_SHIFT = 6, USUAL_PAGE_SHIFT = 12, LOOK_AHEAD = 8 };

struct glh_sim_event glh_events[GLH_BATCH_EVENTS + GLH_MAX_BLOCK_EVENTS];
struct glh_sim_event *glh_event_cursor;

static struct glh_sim_event *batch_start;
static uint64_t until_sample, sample_period;

static void try_changes(const struct glh_site *site, uint64_t address, bool is_hit)
{
    if (glh_whatif_access(site, address, is_hit, glh_path_event_bytes))
        glh_take_sample(site, address, (struct glh_outcome){0}, 1, 0);
}

static inline __attribute__((always_inline)) void
run_accesses(const struct glh_sim_event *event, const struct glh_sim_event *end,
             unsigned line_shift, unsigned page_shift, bool tries_changes)
{
    struct glh_hierarchy *caches = &glh_run.simulator.data;
    uint64_t clock = caches->clock;
    for (; event < end; event++) {
        struct glh_site *site = (struct glh_site *)event->site;
        uint64_t address = event->value;
        if (__builtin_expect(!glh_site_is_bound(site, address), 0)) {
            glh_sites_prefetch(event[LOOK_AHEAD].value);
            glh_site_bind(site, address);
        }
        if (__builtin_expect(glh_hierarchy_try_hit(caches, address, address + site->head.last_byte,
                                                   line_shift, page_shift, &clock),
                             1)) {
            site->hits++;
            if (tries_changes)
                try_changes(site, address, true);
            continue;
        }
        caches->clock = clock;
        if (glh_hierarchy_access_later(caches, address, address + site->head.last_byte,
                                       site->row->levels))
            glh_simulator_miss_tlb(&glh_run.simulator, site->row, address);
        if (tries_changes)
            try_changes(site, address, false);
        clock = caches->clock;
    }
    caches->clock = clock;
    glh_hierarchy_flush(caches);
}

static struct glh_outcome run_access(const struct glh_sim_event *event)
{
    struct glh_site *site = (struct glh_site *)event->site;
    if (glh_run.is_traced) {
        glh_trace_access(site, event->value);
        return (struct glh_outcome){0};
    }
    if (!glh_site_is_bound(site, event->value))
        glh_site_bind(site, event->value);
    struct glh_outcome outcome = glh_simulator_access(&glh_run.simulator, site->row, event->value,
                                                      event->value + site->head.last_byte);
    if (glh_run.counts_calls)
        glh_calls_count_access(site->access, outcome);
    if (glh_path_event_bytes)
        glh_timing_access(site->row, event->value, outcome);
    if (glh_whatif_is_on)
        try_changes(site, event->value, outcome.level == GLH_SIM_L1);
    return outcome;
}

static void run_code(const struct glh_sim_event *event, bool is_counting)
{
    if (event->site->kind != GLH_SITE_PATH)
        glh_calls_follow(event, is_counting);
    else if (is_counting)
        glh_timing_path(event);
}

static void run_any(const struct glh_sim_event *event, const struct glh_sim_event *end,
                    bool is_counting)
{
    bool is_warming = !is_counting && glh_run_is_active() && !glh_run.is_traced;
    for (; event < end; event++) {
        if (event->site->kind != GLH_SITE_ACCESS) {
            run_code(event, is_counting);
            continue;
        }
        if (is_counting)
            run_access(event);
        else if (is_warming)
            glh_simulator_warm(&glh_run.simulator, event->value,
                               event->value + event->site->last_byte);
        if (((struct glh_site *)event->site)->frame_step && glh_run_follows_code())
            glh_calls_step(event, is_counting);
    }
}

static void run(const struct glh_sim_event *event, const struct glh_sim_event *end)
{
    const struct glh_hierarchy *caches = &glh_run.simulator.data;
    unsigned line_shift = caches->l1.layout.line_shift, page_shift = caches->tlb.layout.line_shift;
    if (glh_run.counts_calls || glh_run.simulator.explainer || glh_path_event_bytes)
        run_any(event, end, true);
    else if (glh_whatif_is_on)
        run_accesses(event, end, line_shift, page_shift, true);
    else if (line_shift == USUAL_LINE_SHIFT && page_shift == USUAL_PAGE_SHIFT)
        run_accesses(event, end, USUAL_LINE_SHIFT, USUAL_PAGE_SHIFT, false);
    else
        run_accesses(event, end, line_shift, page_shift, false);
}

/* A batch ends with the superblock that holds the sample, so the thread's stack is still as the
 * sample found it but for the calls and returns from there to `end`. */
static void run_sample(const struct glh_sim_event *event, const struct glh_sim_event *end)
{
    if (event->site->kind != GLH_SITE_ACCESS) {
        run_code(event, true);
        return;
    }
    int frames_since = 0;
    for (const struct glh_sim_event *later = event; later < end; later++)
        if (later->site->kind == GLH_SITE_ACCESS)
            frames_since += ((struct glh_site *)later->site)->frame_step;
    struct glh_site *site = (struct glh_site *)event->site;
    glh_take_sample(site, event->value, run_access(event), sample_period, frames_since);
    if (site->frame_step && glh_run.counts_calls)
        glh_calls_step(event, true);
}

static void run_with_samples(const struct glh_sim_event *event, const struct glh_sim_event *end)
{
    while (until_sample <= (uint64_t)(end - event)) {
        const struct glh_sim_event *sampled = event + until_sample - 1;
        run(event, sampled);
        run_sample(sampled, end);
        event = sampled + 1;
        until_sample = glh_simulator_next_sample(&glh_run.simulator, &sample_period);
    }
    run(event, end);
    until_sample -= (uint64_t)(end - event);
}

static void run_batch(const struct glh_sim_event *event, const struct glh_sim_event *end)
{
    uint64_t accesses = (uint64_t)(end - event);
    if (glh_path_event_bytes || glh_run.counts_calls)
        for (const struct glh_sim_event *at = event; at < end; at++)
            accesses -= at->site->kind != GLH_SITE_ACCESS;
    if (glh_window_is_open()) {
        run_with_samples(event, end);
        glh_timing_end_batch(accesses);
        glh_whatif_catch_up();
    } else if (glh_run.counts_calls) {
        run_any(event, end, false);
    }
    glh_window_count(accesses);
}

static bool is_simulating(void)
{
    return glh_run_is_counting() && !glh_run.is_traced;
}

void glh_events_start(void)
{
    if (!until_sample)
        until_sample = glh_simulator_next_sample(&glh_run.simulator, &sample_period);
    bool ends_at_sample =
        until_sample < GLH_BATCH_EVENTS && is_simulating() && glh_window_is_open();
    batch_start = glh_events + (ends_at_sample ? GLH_BATCH_EVENTS - until_sample : 0);
    glh_event_cursor = batch_start;
    if (is_simulating() && glh_window_is_open())
        glh_timing_begin_batch();
}

void glh_events_stop(void)
{
    if (glh_run.stage == GLH_LOADING_COPY)
        glh_loading_send(batch_start, glh_event_cursor);
    else if (is_simulating())
        run_batch(batch_start, glh_event_cursor);
    else if (glh_run_is_active() || (glh_run_follows_code() && !glh_run.thread->own_work))
        run_any(batch_start, glh_event_cursor, glh_run_is_counting());
    glh_event_cursor = batch_start = glh_events;
    glh_path_event_bytes = 0;
}

void glh_events_drain(void)
{
    glh_events_stop();
    glh_events_start();
}

void glh_events_add(struct glh_sim_event event)
{
    if (!event.site || glh_event_cursor >= glh_events + GLH_BATCH_EVENTS)
        glh_events_stop();
    if (event.site)
        *glh_event_cursor++ = event;
}
