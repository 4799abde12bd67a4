#include "sampler/timer.h"

#include <sys/param.h>
#include <sys/utsname.h>
#include <time.h>

#include "arch_syscall.h"
#include "base/number.h"

enum { SECOND_NS = 1000000000, LONGEST_DELAY_NS = SECOND_NS / 20 };

static struct timespec timespec_of(uint64_t ns)
{
    return (struct timespec){.tv_sec = ns / SECOND_NS, .tv_nsec = ns % SECOND_NS};
}

/* Spread evenly over the interval, so that threads shorter than it get their share of samples. */
static uint64_t first_expiry_ns(uint64_t interval_ns, uint32_t tid)
{
    uint32_t fraction = tid * 0x9e3779b9U;
    return 1 + (interval_ns * fraction >> 32);
}

/* Newer kernels expire CPU timers on the way back to user mode. Older ones do it in the tick, which
 * may have landed in a system call. */
enum glh_clock glh_busiest_safe_clock(void)
{
    enum { MAJOR = 5, MINOR = 16 };
    struct utsname system = {0};
    GLH_SYSCALL(__NR_uname, &system);
    const char *at = system.release;
    uint64_t major, minor = 0;
    if (glh_scan_digits(&at, 10, &major) && *at++ == '.')
        glh_scan_digits(&at, 10, &minor);
    return major > MAJOR || (major == MAJOR && minor >= MINOR) ? GLH_CPU_CLOCK : GLH_USER_CLOCK;
}

long glh_timer_start(struct glh_timer *timer, enum glh_clock clock, uint32_t rate)
{
    pid_t tid = (pid_t)GLH_SYSCALL(__NR_gettid);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = GLH_SIGNAL};
    event._sigev_un._tid = tid;
    long result = GLH_SYSCALL(__NR_timer_create, clock, &event, &timer->id);
    if (result < 0)
        return result;
    timer->interval_ns = SECOND_NS / rate;
    struct itimerspec times = {.it_interval = timespec_of(timer->interval_ns),
                               .it_value = timespec_of(first_expiry_ns(timer->interval_ns, tid))};
    result = GLH_SYSCALL(__NR_timer_settime, timer->id, 0, &times, NULL);
    if (result < 0)
        glh_timer_stop(timer);
    return result;
}

void glh_timer_stop(struct glh_timer *timer)
{
    if (timer->interval_ns)
        GLH_SYSCALL(__NR_timer_delete, timer->id);
    *timer = (struct glh_timer){0};
}

uint64_t glh_timer_elapsed_ns(const struct glh_timer *timer, const siginfo_t *info,
                              uint64_t *missed)
{
    if (!timer->interval_ns || info->si_code != SI_TIMER || info->si_timerid != timer->id)
        return 0;
    uint64_t overruns = MIN((uint64_t)info->si_overrun, LONGEST_DELAY_NS / timer->interval_ns);
    *missed += info->si_overrun - overruns;
    return (1 + overruns) * timer->interval_ns;
}

uint32_t glh_tick_rate(void)
{
    struct timespec tick = {0};
    GLH_SYSCALL(__NR_clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
    return tick.tv_nsec ? (SECOND_NS + tick.tv_nsec / 2) / tick.tv_nsec : GLH_TIMER_RATE;
}
