/* Takes raw samples of the calling process's threads. This is all that preload/ sees of a source.
 *
 * Everything here runs inside the profiled program, possibly inside its malloc or a signal handler.
 * So nothing in sampler/ allocates, locks, uses stdio, sets errno, keeps a descriptor or has
 * thread-local data, and system calls go through GLH_SYSCALL. The caller serves the signal. */
#pragma once
#include "sampler/sample.h"

enum { GLH_MOST_RINGS = 7 };

/* One thread's sampler. Zeroed means stopped. Its members are private to sampler/. */
struct glh_sampler {
    /* Each ring's head, with its tail after it; then NULL. They stay readable for good. */
    _Alignas(128) const uint64_t *positions[GLH_MOST_RINGS + 1];
    _Alignas(128) uint64_t opaque[48];
};

/* Chooses the source, once a process. `sysfs` replaces /sys unless NULL. `harmless_filters` is the
 * number of seccomp filters under which perf_event_open is known not to kill.
 * Returns false if a source that was asked for by name cannot be used. */
bool glh_sampling_choose(const struct glh_settings *settings, const char *sysfs,
                         uint32_t harmless_filters);
const struct glh_sampling_status *glh_sampling_status(void);

/* The program is about to confine itself, so no perf event is opened from now on. When the next
 * thread starts, `auto` changes to the timer; under a source asked for by name, that thread fails.
 */
void glh_sampling_forbid_perf(void);

/* Whether no seccomp filter would kill for the calls that glh_check_risky_calls tries. */
bool glh_sampling_may_take_risks(void);

/* Code was unloaded, so what was decoded at an address may no longer hold. */
void glh_sampling_forget_code(void);

/* False if the decoder's library is missing. Samples then get no address from their registers. */
bool glh_sampling_can_decode(void);

/* True if samples wait in rings, which the caller must drain before what they point to changes.
 * Starting any thread's sampler but the first then takes a second thread for a moment. */
bool glh_sampling_is_buffered(void);

/* In a forked child, which inherits no timer and no ring. The caller zeroes the samplers. */
void glh_sampling_after_fork(void);

/* Starts sampling the calling thread, whose signals are blocked. */
bool glh_sampler_start(struct glh_sampler *sampler);

/* Releases the timer and the rings. Any thread may call it, if the sampled one is dead or cannot be
 * inside glh_sampler_serve. */
void glh_sampler_stop(struct glh_sampler *sampler);

/* Serves one GLH_SIGNAL in the sampled thread, with all signals blocked and 64 KiB of stack. */
void glh_sampler_serve(struct glh_sampler *sampler, const siginfo_t *info,
                       const ucontext_t *interrupted, const struct glh_sample_sink *sink);

/* Whether its rings hold records. It is quick, and any thread may call it at any time. */
static inline bool glh_sampler_has_samples(const struct glh_sampler *sampler)
{
    const uint64_t *const *next = sampler->positions, *ring;
    while ((ring = __atomic_load_n(next++, __ATOMIC_ACQUIRE))) {
        if (__atomic_load_n(ring, __ATOMIC_RELAXED) != __atomic_load_n(ring + 1, __ATOMIC_RELAXED))
            return true;
    }
    return false;
}

/* Looks at other samplers in turn, counting `*budget` down, until one has samples. `*budget` is at
 * first cut to their number. NULL when it is spent. */
struct glh_sampler *glh_sampler_next_with_samples(struct glh_sampler *own, uint64_t *budget);

/* Hands over the samples of any thread's rings, unless another thread is doing so. Signals and
 * stack are as for glh_sampler_serve. */
void glh_sampler_drain(struct glh_sampler *sampler, const struct glh_sample_sink *sink);
