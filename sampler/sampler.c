#include "sampler/sampler.h"

#include <stdatomic.h>
#include <sys/param.h>

#include "arch_syscall.h"
#include "base/loaded_object.h"
#include "sampler/choice.h"
#include "sampler/machine.h"
#include "sampler/memory.h"
#include "sampler/numa.h"
#include "sampler/path.h"
#include "sampler/perf/descriptors.h"
#include "sampler/perf/reader.h"
#include "sampler/recovery.h"
#include "sampler/timer.h"

enum { TRIAL_NS = 1000000000, MOST_SAMPLERS = 4096 };

/* Hardware that `auto` chose is on trial until its first usable sample. */
enum standing { TRUSTED, ON_TRIAL, ABANDONED };

static struct glh_choice choice;
static enum glh_clock draining_clock;
static _Atomic enum standing standing;
static atomic_uint_fast64_t trial_ns;
static atomic_bool perf_forbidden;

/* With rings, the timer only has them drained. Without, it takes the samples. */
struct __attribute__((may_alias)) thread {
    const uint64_t *positions[GLH_MOST_RINGS + 1]; /* as in struct glh_sampler */
    struct glh_ring rings[GLH_MOST_EVENTS];
    bool has_rings, is_listed;
    atomic_bool is_being_drained;
    int tid;
    uintptr_t thread_pointer;
    struct glh_timer timer;
    uint64_t random;
    uint32_t next_listed; /* written often, so it lies far from `positions`, which others read */
};

_Static_assert(sizeof(struct thread) <= sizeof(struct glh_sampler), "the caller holds it");
_Static_assert((int)GLH_MOST_EVENTS <= GLH_MOST_RINGS, "each has a ring");

/* Every sampler that has had rings. The caller never frees one. */
static struct thread *_Atomic listed[MOST_SAMPLERS];
static atomic_uint listed_count;

bool glh_sampling_choose(const struct glh_settings *settings, const char *sysfs,
                         uint32_t harmless_filters)
{
    bool harmless = glh_seccomp_filters() <= harmless_filters && !perf_forbidden;
    glh_allow_risky_calls(harmless);
    struct glh_request request = {*settings, sysfs ?: "/sys", harmless};
    request.has_several_nodes = glh_numa_start(request.sysfs);
    bool chosen = glh_choose(request, &choice);
    if (choice.perf) {
        glh_note_seccomp_mode();
        draining_clock = glh_busiest_safe_clock();
    }
    standing = choice.is_automatic ? ON_TRIAL : TRUSTED;
    return chosen;
}

const struct glh_sampling_status *glh_sampling_status(void)
{
    return &choice.status;
}

bool glh_sampling_may_take_risks(void)
{
    return glh_may_make_risky_calls();
}

void glh_sampling_forbid_perf(void)
{
    perf_forbidden = true;
    glh_allow_risky_calls(false);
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
    thread->has_rings = false;
    for (unsigned i = 0; i < GLH_MOST_EVENTS; i++)
        glh_ring_close(&thread->rings[i]);
}

/* The thread does without an event that only accompanies the source. */
static void open_each_ring(void *context)
{
    struct thread *thread = context;
    for (unsigned i = 0; i < choice.plan.count; i++) {
        const struct glh_perf_event *event = &choice.plan.events[i];
        if (glh_ring_open(&thread->rings[i], event, thread->tid).error &&
            event->source == choice.perf) {
            close_rings(thread);
            return;
        }
        if (thread->rings[i].page)
            __atomic_store_n(&thread->positions[i],
                             (const uint64_t *)&thread->rings[i].page->data_head, __ATOMIC_RELEASE);
    }
    thread->has_rings = true;
}

/* The first thread starts before any other, so nobody can race it for a descriptor. */
static bool open_rings(struct thread *thread)
{
    if (thread->tid == GLH_SYSCALL(__NR_getpid))
        open_each_ring(thread);
    else
        glh_call_with_own_descriptors(open_each_ring, thread);
    if (thread->has_rings && !thread->is_listed) {
        thread->is_listed = true;
        listed[listed_count++ % MOST_SAMPLERS] = thread;
    }
    return thread->has_rings;
}

static bool start_timer(struct thread *thread)
{
    return thread->has_rings
               ? glh_timer_start(&thread->timer, draining_clock, choice.tick_rate) == 0
               : glh_timer_start(&thread->timer, GLH_USER_CLOCK, choice.timer_rate) == 0;
}

bool glh_sampler_start(struct glh_sampler *sampler)
{
    struct thread *thread = (struct thread *)sampler;
    thread->tid = (int)GLH_SYSCALL(__NR_gettid);
    thread->thread_pointer = glh_thread_pointer();
    if (choice.perf && !perf_forbidden && glh_seccomp_mode_changed())
        glh_sampling_forbid_perf();
    if (perf_forbidden && choice.is_automatic)
        change_to_timer(standing, " was given up, with its samples, when the program confined "
                                  "itself (seccomp) and then started a thread or a process");
    /* The POSIX timer can stand in only for a source whose samples are time too. */
    if (choice.perf && standing != ABANDONED && (perf_forbidden || !open_rings(thread)) &&
        !glh_source(choice.perf->source)->is_time)
        return false;
    if (start_timer(thread))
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

bool glh_sampling_is_buffered(void)
{
    return choice.perf && standing != ABANDONED;
}

void glh_sampling_after_fork(void)
{
    while (listed_count)
        listed[--listed_count % MOST_SAMPLERS] = NULL;
    glh_rings_after_fork();
    glh_objects_after_fork();
}

struct glh_sampler *glh_sampler_next_with_samples(struct glh_sampler *own, uint64_t *budget)
{
    struct thread *thread = (struct thread *)own;
    uint32_t count = MIN(listed_count, MOST_SAMPLERS), at = thread->next_listed;
    uint64_t left = MIN(*budget, count);
    struct glh_sampler *found = NULL;
    for (; left && !found; left--) {
        at = at + 1 < count ? at + 1 : 0;
        struct glh_sampler *other = (struct glh_sampler *)listed[at];
        found = other && other != own && glh_sampler_has_samples(other) ? other : NULL;
    }
    thread->next_listed = at;
    *budget = left;
    return found;
}

static unsigned next_turn(struct thread *thread)
{
    thread->random = thread->random * 6364136223846793005 + 1442695040888963407;
    return thread->random >> 40;
}

static void hand_over(const struct glh_sample_sink *sink, struct glh_raw_sample *sample)
{
    const char *why_no_nodes = glh_numa_locate(sample);
    if (why_no_nodes && !choice.status.why_no_nodes)
        __atomic_store_n(&choice.status.why_no_nodes, why_no_nodes, __ATOMIC_RELEASE);
    sink->sample(sink->context, sample);
}

/* Samples that say nothing do not end the trial, and are not kept during it. */
static bool passes_trial(const struct glh_raw_sample *sample)
{
    enum standing expected = ON_TRIAL;
    if (sample->source != choice.perf->source)
        return true;
    if (standing == ON_TRIAL && sample->recovery == GLH_ADDRESS_EXACT)
        atomic_compare_exchange_strong(&standing, &expected, TRUSTED);
    return standing == TRUSTED;
}

struct draining {
    struct thread *thread;
    const struct glh_sample_sink *sink;
    struct glh_record_reading reading;
};

static void read_record(void *context, const struct perf_event_header *record)
{
    struct draining *draining = context;
    struct glh_raw_sample sample;
    draining->reading.origin.turn = next_turn(draining->thread);
    if (glh_read_record(&draining->reading, record, &sample) && passes_trial(&sample))
        hand_over(draining->sink, &sample);
}

static void read_rings(struct thread *thread, const ucontext_t *now,
                       const struct glh_sample_sink *sink)
{
    struct glh_saved_state state = {.registers.uc_link = &state.registers,
                                    .thread_pointer = thread->thread_pointer,
                                    .now = now};
    for (unsigned i = 0; i < choice.plan.count; i++) {
        const struct glh_perf_event *event = &choice.plan.events[i];
        struct draining draining = {thread, sink, {{&choice.plan, event, &state}}};
        glh_ring_drain(&thread->rings[i], read_record, &draining);
        const struct glh_perf_losses *lost = &draining.reading.losses;
        if ((lost->samples || lost->throttles) && event->source == choice.perf)
            sink->lost(sink->context, lost->samples, lost->throttles);
    }
}

/* The thread has moved on since its samples, so their code may be unmapped at any moment. */
static void drain(struct thread *thread, const ucontext_t *now, const struct glh_sample_sink *sink)
{
    if (atomic_exchange(&thread->is_being_drained, true))
        return;
    if (glh_objects_hold()) {
        uint8_t code_page[GLH_SMALLEST_PAGE];
        glh_generated_code_copy = code_page;
        read_rings(thread, now, sink);
        glh_generated_code_copy = NULL;
        glh_objects_release();
    }
    thread->is_being_drained = false;
}

void glh_sampler_drain(struct glh_sampler *sampler, const struct glh_sample_sink *sink)
{
    drain((struct thread *)sampler, NULL, sink);
}

static void judge_trial(struct thread *thread, uint64_t elapsed_ns)
{
    if (standing == ON_TRIAL && atomic_fetch_add(&trial_ns, elapsed_ns) >= TRIAL_NS)
        change_to_timer(ON_TRIAL,
                        " opened, but gave no usable sample in the first second of CPU time, which "
                        "this profile therefore lacks; --source=timer would cover it");
    if (standing == ABANDONED) {
        glh_sampler_stop((struct glh_sampler *)thread);
        start_timer(thread);
    }
}

static void take_timer_sample(struct thread *thread, const ucontext_t *interrupted,
                              uint64_t elapsed_ns, const struct glh_sample_sink *sink)
{
    int cpu = -1; /* an old glibc's sched_getcpu crashes before libc's own constructor has run */
    GLH_SYSCALL(__NR_getcpu, &cpu);
    struct glh_raw_sample sample = {.period = elapsed_ns,
                                    .registers = interrupted,
                                    .tid = (uint32_t)thread->tid,
                                    .cpu = MIN((unsigned)cpu, GLH_NO_CPU),
                                    .source = GLH_SOURCE_TIMER};
    glh_recover(interrupted, next_turn(thread), &sample);
    hand_over(sink, &sample);
}

void glh_sampler_serve(struct glh_sampler *sampler, const siginfo_t *info,
                       const ucontext_t *interrupted, const struct glh_sample_sink *sink)
{
    struct thread *thread = (struct thread *)sampler;
    uint64_t missed = 0, elapsed_ns = glh_timer_elapsed_ns(&thread->timer, info, &missed);
    if (thread->has_rings) {
        drain(thread, interrupted, sink);
        judge_trial(thread, elapsed_ns);
    } else if (elapsed_ns) {
        take_timer_sample(thread, interrupted, elapsed_ns, sink);
        if (missed)
            sink->lost(sink->context, missed, 0);
    }
}
