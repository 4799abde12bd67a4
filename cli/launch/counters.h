/* What the launcher asks of the machine's counters: whole-run totals, and whether a source works.
 */
#pragma once
#include <glib.h>
#include <sys/types.h>

#include "sampler/sample.h"

/* How many seccomp filters this process is under, if a throwaway child survives perf_event_open
 * under them, and otherwise 0. The value for GLH_PERF_SAFE_VARIABLE. */
uint32_t glh_harmless_filters(void);

/* Tries settings->source in a throwaway child. Fails, with the cause and the remedy, if it was
 * asked for by name and cannot be used. Call it before launching. */
bool glh_source_check(const struct glh_settings *settings, GError **error);

/* The same trial, which gives what the library would choose, or why it would refuse. */
bool glh_source_try(const struct glh_settings *settings, struct glh_sampling_status *status);

/* Why perf_event_open might kill this process, or NULL if it would not. */
const char *glh_perf_hazard(void);

struct glh_counter {
    const char *name; /* "cycles", "instructions", "l1_misses", "l2_misses", ... */
    uint64_t value;
    const char *why_not; /* NULL if it was counted; many counters may share one reason */
};

typedef struct glh_counters glh_counters;

/* Starts counting the user-mode events of `child` and of all that it starts. The child is forked
 * and waits to exec. Never fails: what the machine lacks is left out, with the reason. */
glh_counters *glh_counters_start(pid_t child);

/* Once the child has been waited for. The struct glh_counter elements belong to `counters`. */
const GArray *glh_counters_finish(glh_counters *counters);

void glh_counters_free(glh_counters *counters);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_counters, glh_counters_free)
