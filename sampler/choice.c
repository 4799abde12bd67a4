#include "sampler/choice.h"

#include <sys/param.h>

#include "sampler/machine.h"
#include "sampler/timer.h"

enum {
    HIGHEST_RATE = 20000, /* above it, a program does little but serve interrupts */
    FIRST_TOUCH_RATE = 100,
};

/* The sources that need no PMU, but for the timer. */
static const struct glh_perf_source *const software_sources[] = {&glh_faults, NULL};

static void note_rate(struct glh_text *note, uint32_t reached, uint32_t wanted, const char *limit)
{
    glh_text_add(note, note->length ? " The rate was " : "The rate was ");
    glh_text_add_number(note, reached);
    glh_text_add(note, " Hz and not ");
    glh_text_add_number(note, wanted);
    glh_text_add(note, limit);
}

/* A page lies on the node that first touches it. The PMU does not see that, so a few page faults
 * are sampled as well, if they can be. */
static void add_first_touches(const struct glh_request *request, struct glh_event_plan *plan)
{
    char why_not[2];
    plan->source = &glh_faults;
    plan->rate = MIN(plan->rate, FIRST_TOUCH_RATE);
    plan->why_not = GLH_TEXT(why_not);
    glh_faults.plan(request, plan);
    plan->why_not = (struct glh_text){0};
}

/* On failure, the cause is appended to `why_not`. */
static bool try_source(const struct glh_request *request, const struct glh_perf_source *source,
                       struct glh_text why_not, struct glh_choice *choice)
{
    uint32_t wanted = request->settings.rate ?: GLH_HARDWARE_RATE;
    int64_t allowed = glh_kernel_setting("perf_event_max_sample_rate", HIGHEST_RATE);
    struct glh_event_plan *plan = &choice->plan;
    *plan = (struct glh_event_plan){.source = source,
                                    .rate = MIN(wanted, MIN(allowed, HIGHEST_RATE)),
                                    .why_not = why_not,
                                    .note = GLH_TEXT(choice->status.note)};
    if (!source->plan(request, plan)) {
        choice->status.note[0] = '\0';
        plan->count = 0;
        return false;
    }
    if (plan->rate < wanted)
        note_rate(&plan->note, plan->rate, wanted,
                  allowed < HIGHEST_RATE ? ", because of kernel.perf_event_max_sample_rate."
                                         : ", at which the program would hardly run.");
    why_not.chars[why_not.length] = '\0';
    choice->perf = source;
    choice->status.source = source->source;
    choice->status.rate = plan->rate;
    if (request->has_several_nodes && source != &glh_faults)
        add_first_touches(request, plan);
    return true;
}

static void choose_timer(const struct glh_request *request, struct glh_choice *choice)
{
    char cause[sizeof choice->status.note] = "";
    bool too_fast = request->settings.rate > choice->timer_rate;
    if (too_fast && try_source(request, &glh_task_clock, GLH_TEXT(cause), choice))
        return;
    choice->status.source = GLH_SOURCE_TIMER;
    choice->status.rate = choice->timer_rate;
    if (!too_fast)
        return;
    struct glh_text note = GLH_TEXT(choice->status.note);
    note_rate(&note, choice->timer_rate, request->settings.rate,
              ": more than the kernel's tick needs perf_event, but ");
    glh_text_add(&note, cause);
    glh_text_add(&note, ".");
}

/* If sysfs lists none, the first says why. */
static const struct glh_perf_source *listed_hardware(const char *sysfs)
{
    for (const struct glh_perf_source *const *source = glh_hardware_sources; *source; source++) {
        if ((*source)->is_listed(sysfs))
            return *source;
    }
    return glh_hardware_sources[0];
}

static void choose_best(const struct glh_request *request, struct glh_choice *choice)
{
    const struct glh_perf_source *hardware = listed_hardware(request->sysfs);
    choice->is_automatic =
        hardware && try_source(request, hardware, GLH_TEXT(choice->status.why_not), choice);
    if (!choice->is_automatic)
        choose_timer(request, choice);
}

static const struct glh_perf_source *find(const struct glh_perf_source *const *sources,
                                          enum glh_source wanted)
{
    while (*sources && (*sources)->source != wanted)
        sources++;
    return *sources;
}

static bool choose_by_name(struct glh_request request, struct glh_choice *choice)
{
    enum glh_source wanted = request.settings.source;
    const struct glh_perf_source *source =
        find(glh_hardware_sources, wanted) ?: find(software_sources, wanted);
    struct glh_text why_not = GLH_TEXT(choice->status.why_not);
    request.may_try_perf = true;
    choice->status.source = wanted;
    if (!source)
        glh_text_add(&why_not, "it belongs to another kind of processor");
    return source && try_source(&request, source, why_not, choice);
}

bool glh_choose(struct glh_request request, struct glh_choice *choice)
{
    uint32_t tick_rate = glh_tick_rate();
    *choice =
        (struct glh_choice){.tick_rate = tick_rate,
                            .timer_rate = MIN(request.settings.rate ?: GLH_TIMER_RATE, tick_rate)};
    enum glh_source wanted = request.settings.source;
    if (wanted == GLH_SOURCE_AUTO)
        choose_best(&request, choice);
    else if (wanted == GLH_SOURCE_TIMER || glh_source(wanted)->is_simulated)
        choose_timer(&request, choice);
    else
        return choose_by_name(request, choice);
    return true;
}
