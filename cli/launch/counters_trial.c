/* Whatever a seccomp filter might kill for is tried in a child first. */
#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/launch/counters.h"
#include "sampler/check.h"
#include "sampler/sampler.h"
#include "util/error.h"

#define FATAL_FILTER                                                                               \
    "a seccomp filter, such as a container's or systemd's SystemCallFilter, kills whoever calls "  \
    "perf_event_open; allow the call there"

struct trial {
    struct glh_settings settings;
    uint32_t harmless_filters;
    bool chosen, survived;
    struct glh_sampling_status status;
};

static void try_settings(struct trial *trial)
{
    trial->chosen = glh_sampling_choose(&trial->settings, g_getenv(GLH_SYSFS_VARIABLE),
                                        trial->harmless_filters);
    trial->status = *glh_sampling_status();
}

static void try_risky_calls(G_GNUC_UNUSED struct trial *trial)
{
    glh_check_risky_calls(g_getenv(GLH_SYSFS_VARIABLE));
}

static bool survives(void (*attempt)(struct trial *), struct trial *trial)
{
    struct trial *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return false;
    *shared = *trial;
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        attempt(shared);
        shared->survived = true;
        _exit(0);
    }
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    *trial = *shared;
    munmap(shared, sizeof *shared);
    return trial->survived;
}

uint32_t glh_harmless_filters(void)
{
    uint32_t filters = glh_check_filters();
    return filters && survives(try_risky_calls, &(struct trial){0}) ? filters : 0;
}

const char *glh_perf_hazard(void)
{
    struct trial trial = {.settings.source = GLH_SOURCE_FAULTS};
    return !glh_check_filters() || survives(try_settings, &trial) ? NULL : FATAL_FILTER;
}

bool glh_source_try(const struct glh_settings *settings, struct glh_sampling_status *status)
{
    struct trial trial = {*settings, glh_harmless_filters()};
    if (!survives(try_settings, &trial))
        trial.status = (struct glh_sampling_status){
            .why_not = FATAL_FILTER,
        };
    *status = trial.status;
    return trial.chosen;
}

bool glh_source_check(const struct glh_settings *settings, GError **error)
{
    struct glh_sampling_status status;
    if (settings->source == GLH_SOURCE_AUTO || settings->source == GLH_SOURCE_TIMER ||
        glh_source_try(settings, &status))
        return true;
    return glh_fail(error, "cannot sample with %s: %s (--source=timer works anywhere)",
                    glh_source_name(settings->source), status.why_not);
}
