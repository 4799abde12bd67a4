/* Takes raw samples of the calling process's threads. This is all that preload/ sees of a source.
 *
 * Everything here runs inside the profiled program, possibly inside its malloc or a signal handler.
 * So nothing in sampler/ allocates, locks, uses stdio, sets errno, keeps a descriptor or has
 * thread-local data, and system calls go through GLH_SYSCALL. The caller serves the signal. */
#pragma once
#include "sampler/sample.h"

/* One thread's sampler. Zeroed means stopped. Its members are private to sampler/. */
struct glh_sampler {
    uint64_t opaque[64];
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

/* Code was unloaded, so what was decoded at an address may no longer hold. */
void glh_sampling_forget_code(void);

/* False if the decoder's library is missing. Samples then get no address from their registers. */
bool glh_sampling_can_decode(void);

/* True if starting a sampler opens a descriptor for a moment. */
bool glh_sampling_opens_descriptors(void);

/* Starts sampling the calling thread, whose signals are blocked. */
bool glh_sampler_start(struct glh_sampler *sampler);

/* Releases the timer and the rings. Any thread may call it, if the sampled one is dead or cannot be
 * inside glh_sampler_serve. A forked child, which inherits neither, zeroes the sampler instead. */
void glh_sampler_stop(struct glh_sampler *sampler);

/* True if samples come from the PMU, and so one could skid into execve and kill the new image. */
bool glh_sampler_can_skid(const struct glh_sampler *sampler);

/* Serves one GLH_SIGNAL in the sampled thread, with all signals blocked and 64 KiB of stack. */
void glh_sampler_serve(struct glh_sampler *sampler, const siginfo_t *info,
                       const ucontext_t *interrupted, const struct glh_sample_sink *sink);
