#include "sampler/sampler.h"

#include <stdatomic.h>

#include "sampler/choice.h"
#include "sampler/machine.h"
#include "sampler/memory.h"
#include "sampler/path.h"
#include "sampler/recovery.h"
#include "sampler/timer.h"

enum { TRIAL_NS = 1000000000 };

/* Hardware that `auto` chose is on trial until its first usable sample. Meanwhile each thread has a
 * POSIX timer too, which measures the trial and takes over if it fails. */
enum standing { TRUSTED, ON_TRIAL, ABANDONED };

static struct glh_choice choice;
static _Atomic enum standing standing;
static atomic_uint_fast64_t trial_ns;
static atomic_bool perf_forbidden;

struct __attribute__((may_alias)) thread {
    struct glh_timer timer;
    struct glh_ring rings[GLH_MOST_EVENTS];
    uint64_t random;
};

_Static_assert(sizeof(struct thread) <= sizeof(struct glh_sampler), "the caller holds it");

bool glh_sampling_choose(const struct glh_settings *settings, const char *sysfs,
                         uint32_t harmless_filters)
{
    bool harmless = glh_seccomp_filters() <= harmless_filters && !perf_forbidden;
    glh_allow_reading_anywhere(harmless);
    bool chosen = glh_choose((struct glh_request){*settings, sysfs ?: "/sys", harmless}, &choice);
    if (choice.perf)
        glh_note_seccomp_mode();
    standing = choice.is_automatic ? ON_TRIAL : TRUSTED;

    return chosen;
}

const struct glh_sampling_status *glh_sampling_status(void)
{
    return &choice.status;
}

void glh_sampling_forbid_perf(void)
{
    perf_forbidden = true;
    glh_allow_reading_anywhere(false);
}

void glh_sampling_forget_code(void)
{
    glh_forget_paths();
}

static void change_to_timer(enum standing from, const char *cause)
{
    if (from == ABANDONED || !atomic_compare_exchange_strong(&standing, &from, ABANDONED))
        return;
    struct glh_sampling_status *status = &choice.status;
    struct glh_text why_not = GLH_TEXT(status->why_not);
    glh_text_add(&why_not, glh_source_name(status->source));
    glh_text_add(&why_not, cause);
    status->note[0] = '\0';
    status->source = GLH_SOURCE_TIMER;
    status->rate = choice.timer_rate;
    __atomic_fetch_add(&status->changes, 1, __ATOMIC_RELEASE);
}

static void close_rings(struct thread *thread)
{
    for (unsigned i = 0; i < GLH_MOST_EVENTS; i++)
        glh_ring_close(&thread->rings[i]);
}

static bool open_rings(struct thread *thread)
{
    for (unsigned i = 0; i < choice.plan.count; i++) {
        if (glh_ring_open(&thread->rings[i], &choice.plan.events[i]).error) {
            close_rings(thread);
            return false;
        }
    }
    return true;
}

static bool is_silent(void)
{
    return choice.plan.events[0].silent;
}

bool glh_sampler_start(struct glh_sampler *sampler)
{
    struct thread *thread = (struct thread *)sampler;
    if (choice.perf && !perf_forbidden && glh_seccomp_mode_changed())
        glh_sampling_forbid_perf();
    if (perf_forbidden && choice.is_automatic)
        change_to_timer(standing, " was given up, with its samples, when the program confined "
                                  "itself (seccomp) and then started a thread or a process");
    if (choice.perf && standing != ABANDONED) {
        bool opened = !perf_forbidden && open_rings(thread);
        /* The POSIX timer can stand in only for a source whose samples are time too. */
        if (opened ? standing == TRUSTED && !is_silent() : choice.perf->source != GLH_SOURCE_TIMER)
            return opened;
    }
    if (glh_timer_start(&thread->timer, choice.timer_rate) == 0)
        return true;
    close_rings(thread);
    return false;
}

void glh_sampler_stop(struct glh_sampler *sampler)
{
    struct thread *thread = (struct thread *)sampler;
    glh_timer_stop(&thread->timer);
    close_rings(thread);
}

bool glh_sampling_opens_descriptors(void)
{
    return choice.perf && standing != ABANDONED && !perf_forbidden;
}

bool glh_sampler_can_skid(const struct glh_sampler *sampler)
{
    const struct thread *thread = (const struct thread *)sampler;
    return thread->rings[0].page && glh_source(choice.perf->source)->is_hardware;
}

/* One signal's work. */
struct serving {
    struct thread *thread;
    const struct glh_sample_sink *sink;
    struct glh_record_origin origin;
    struct glh_perf_losses losses;
};

static unsigned next_turn(struct thread *thread)
{
    thread->random = thread->random * 6364136223846793005 + 1442695040888963407;
    return thread->random >> 40;
}

/* Samples that say nothing do not end the trial, and are not kept during it. */
static bool passes_trial(const struct glh_raw_sample *sample)
{
    enum standing expected = ON_TRIAL;
    if (standing == ON_TRIAL && sample->recovery == GLH_ADDRESS_EXACT)
        atomic_compare_exchange_strong(&standing, &expected, TRUSTED);
    return standing == TRUSTED;
}

static void read_record(void *context, const struct perf_event_header *record)
{
    struct serving *serving = context;
    struct glh_perf_sample taken;
    glh_perf_count_losses(record, &serving->losses);
    if (record->type != PERF_RECORD_SAMPLE ||
        !glh_perf_decode_sample(&serving->origin.event->attr, record, &taken))
        return;
    struct glh_raw_sample sample = {.instruction = taken.instruction,
                                    .period = taken.period,
                                    .data_source = taken.data_source,
                                    .latency = taken.latency,
                                    .source = choice.perf->source,
                                    .recovery = glh_perf_recovery(&taken)};
    sample.address = sample.recovery == GLH_ADDRESS_EXACT ? taken.address : 0;
    serving->origin.turn = next_turn(serving->thread);
    if (choice.perf->interpret(&serving->origin, &taken, &sample) && passes_trial(&sample))
        serving->sink->sample(serving->sink->context, &sample);
}

static void serve_rings(struct serving *serving, uint64_t elapsed_ns)
{
    struct thread *thread = serving->thread;
    for (unsigned i = 0; i < choice.plan.count; i++) {
        serving->origin.event = &choice.plan.events[i];
        glh_ring_drain(&thread->rings[i], read_record, serving);
    }
    if (standing == ON_TRIAL && atomic_fetch_add(&trial_ns, elapsed_ns) >= TRIAL_NS)
        change_to_timer(ON_TRIAL,
                        " opened, but gave no usable sample in the first second of CPU time, which "
                        "this profile therefore lacks; --source=timer would cover it");
    if (standing == TRUSTED && !is_silent())
        glh_timer_stop(&thread->timer);
    if (standing != ABANDONED)
        return;
    close_rings(thread);
    if (!thread->timer.interval_ns)
        glh_timer_start(&thread->timer, choice.timer_rate);
}

static void serve_timer(struct serving *serving, uint64_t elapsed_ns)
{
    struct glh_raw_sample sample = {.period = elapsed_ns, .source = GLH_SOURCE_TIMER};
    glh_recover(serving->origin.interrupted, next_turn(serving->thread), &sample);
    serving->sink->sample(serving->sink->context, &sample);
}

void glh_sampler_serve(struct glh_sampler *sampler, const siginfo_t *info,
                       const ucontext_t *interrupted, const struct glh_sample_sink *sink)
{
    struct thread *thread = (struct thread *)sampler;
    struct serving serving = {thread, sink, {.plan = &choice.plan, .interrupted = interrupted}};
    uint64_t missed = 0, elapsed_ns = glh_timer_elapsed_ns(&thread->timer, info, &missed);
    if (thread->rings[0].page) {
        serve_rings(&serving, elapsed_ns);
    } else if (elapsed_ns) {
        serve_timer(&serving, elapsed_ns);
        serving.losses.samples = missed;
    }
    if (serving.losses.samples || serving.losses.throttles)
        sink->lost(sink->context, serving.losses.samples, serving.losses.throttles);
}
