#include "cli/launch/counters.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <papi.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sampler/check.h"

#define READ_MISSES(cache)                                                                         \
    PERF_TYPE_HW_CACHE,                                                                            \
        (cache) | PERF_COUNT_HW_CACHE_OP_READ << 8 | PERF_COUNT_HW_CACHE_RESULT_MISS << 16
#define NO_GENERIC_EVENT PERF_TYPE_MAX, 0

static const struct total {
    const char *name;
    int preset;    /* or PAPI_NULL */
    uint32_t type; /* with `config`, the kernel's generic event */
    uint64_t config;
} totals[] = {
    {"cycles", PAPI_TOT_CYC, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PAPI_TOT_INS, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"l1_misses", PAPI_L1_DCM, READ_MISSES(PERF_COUNT_HW_CACHE_L1D)},
    {"l2_misses", PAPI_L2_DCM, NO_GENERIC_EVENT},
    {"cache_misses", PAPI_L3_TCM, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    /* On Zen, PAPI_TLB_DM counts hits in the second-level TLB too. */
    {"tlb_misses", PAPI_NULL, READ_MISSES(PERF_COUNT_HW_CACHE_DTLB)},
};

#define NEVER_COUNTED "the run ended before a counter was free"

enum { TOTALS = G_N_ELEMENTS(totals) };

struct glh_counters {
    pid_t child;
    const char *sysfs;
    uint32_t hybrid_pmus[GLH_MOST_CORE_KINDS];
    unsigned hybrid_pmu_count;
    GArray *results; /* in the order of totals */
    GStringChunk *reasons;
    bool papi_is_open;
    int papi_set;
    bool by_papi[TOTALS];
    GArray *generic[TOTALS]; /* descriptors, one for each kind of core */
};

static struct glh_counter *result_at(glh_counters *counters, size_t total)
{
    return &g_array_index(counters->results, struct glh_counter, total);
}

/* Unless multiplexed, PAPI pins its events to the PMU, and PEBS could be left with no counter. */
static bool attach_papi(glh_counters *counters)
{
    counters->papi_is_open = PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT;
    int component = counters->papi_is_open ? PAPI_get_component_index("perf_event") : -1;
    if (component < 0 || PAPI_get_component_info(component)->disabled ||
        PAPI_multiplex_init() != PAPI_OK || PAPI_create_eventset(&counters->papi_set) != PAPI_OK)
        return false;
    int set = counters->papi_set;
    PAPI_option_t inherit = {.inherit = {.eventset = set, .inherit = PAPI_INHERIT_ALL}};
    return PAPI_assign_eventset_component(set, component) == PAPI_OK &&
           PAPI_set_multiplex(set) == PAPI_OK && PAPI_attach(set, counters->child) == PAPI_OK &&
           PAPI_set_opt(PAPI_INHERIT, &inherit) == PAPI_OK;
}

/* On a hybrid processor, PAPI's presets count on one kind of core only. */
static void start_papi(glh_counters *counters)
{
    if (counters->hybrid_pmu_count || !attach_papi(counters))
        return;
    for (size_t i = 0; i < TOTALS; i++)
        counters->by_papi[i] = totals[i].preset != PAPI_NULL &&
                               PAPI_add_event(counters->papi_set, totals[i].preset) == PAPI_OK;
    if (PAPI_num_events(counters->papi_set) > 0 && PAPI_start(counters->papi_set) != PAPI_OK) {
        memset(counters->by_papi, false, sizeof counters->by_papi);
        PAPI_cleanup_eventset(counters->papi_set);
    }
}

/* PAPI gives 0 for an event that never got a counter. A preset that is the difference of two
 * separately scaled counts can come out negative. */
static void take_papi_value(struct glh_counter *result, long long value)
{
    if (value > 0)
        result->value = (uint64_t)value;
    else
        result->why_not =
            value ? "the run was too short for counters that take turns" : NEVER_COUNTED;
}

static void finish_papi(glh_counters *counters)
{
    long long values[TOTALS] = {0};
    bool read = memchr(counters->by_papi, true, sizeof counters->by_papi) &&
                PAPI_stop(counters->papi_set, values) == PAPI_OK;
    for (size_t i = 0, next = 0; i < TOTALS; i++) {
        if (counters->by_papi[i] && read)
            take_papi_value(result_at(counters, i), values[next++]);
        else if (counters->by_papi[i])
            result_at(counters, i)->why_not = "PAPI could not read the counters";
    }
}

static const char *reason_for(glh_counters *counters, int error)
{
    char reason[512];
    glh_check_explain(counters->sysfs, error, reason, sizeof reason);
    return g_string_chunk_insert_const(counters->reasons, reason);
}

/* `pmu` is the type of one kind of core, or 0 for the only kind. */
static void open_generic(glh_counters *counters, size_t total, uint64_t pmu)
{
    enum { PMU_TYPE_SHIFT = 32 }; /* newer than some kernel headers */
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = totals[total].type,
                                   .config = totals[total].config | pmu << PMU_TYPE_SHIFT,
                                   .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                  PERF_FORMAT_TOTAL_TIME_RUNNING,
                                   .disabled = true,
                                   .enable_on_exec = true,
                                   .inherit = true,
                                   .exclude_kernel = true,
                                   .exclude_hv = true};
    errno = ENOENT;
    int file = attr.type == PERF_TYPE_MAX
                   ? -1
                   : (int)syscall(SYS_perf_event_open, &attr, counters->child, -1, -1,
                                  PERF_FLAG_FD_CLOEXEC);
    if (file >= 0)
        g_array_append_val(counters->generic[total], file);
    else
        result_at(counters, total)->why_not = reason_for(counters, errno);
}

static void start_generic(glh_counters *counters, size_t total)
{
    for (unsigned i = 0; i < MAX(counters->hybrid_pmu_count, 1); i++)
        open_generic(counters, total, counters->hybrid_pmus[i]);
}

/* Scales up for the time in which the counter had to give way to others. */
static void finish_generic(const GArray *files, struct glh_counter *result)
{
    double count = 0, running_ns = 0, enabled_ns = 0;
    for (guint i = 0; i < files->len; i++) {
        struct {
            uint64_t count, enabled_ns, running_ns;
        } reading;
        if (read(g_array_index(files, int, i), &reading, sizeof reading) != sizeof reading)
            continue;
        count += (double)reading.count;
        running_ns += (double)reading.running_ns;
        enabled_ns = MAX(enabled_ns, (double)reading.enabled_ns);
    }
    if (running_ns > 0)
        result->value = (uint64_t)(count * MAX(enabled_ns / running_ns, 1));
    else
        result->why_not = NEVER_COUNTED;
}

static void close_file(void *file)
{
    close(*(int *)file);
}

glh_counters *glh_counters_start(pid_t child)
{
    glh_counters *counters = g_new(glh_counters, 1);
    *counters = (glh_counters){.child = child,
                               .sysfs = g_getenv(GLH_SYSFS_VARIABLE) ?: "/sys",
                               .results = g_array_new(false, false, sizeof(struct glh_counter)),
                               .reasons = g_string_chunk_new(512),
                               .papi_set = PAPI_NULL};
    counters->hybrid_pmu_count = glh_check_hybrid_pmus(counters->sysfs, counters->hybrid_pmus);
    const char *hazard = glh_perf_hazard();
    if (!hazard)
        start_papi(counters);
    for (size_t i = 0; i < TOTALS; i++) {
        struct glh_counter result = {.name = totals[i].name, .why_not = hazard};
        g_array_append_val(counters->results, result);
        counters->generic[i] = g_array_new(false, false, sizeof(int));
        g_array_set_clear_func(counters->generic[i], close_file);
        if (!hazard && !counters->by_papi[i])
            start_generic(counters, i);
    }
    return counters;
}

const GArray *glh_counters_finish(glh_counters *counters)
{
    finish_papi(counters);
    for (size_t i = 0; i < TOTALS; i++) {
        if (!counters->by_papi[i] && !result_at(counters, i)->why_not)
            finish_generic(counters->generic[i], result_at(counters, i));
    }
    return counters->results;
}

void glh_counters_free(glh_counters *counters)
{
    if (counters->papi_set != PAPI_NULL) {
        PAPI_cleanup_eventset(counters->papi_set);
        PAPI_destroy_eventset(&counters->papi_set);
    }
    if (counters->papi_is_open)
        PAPI_shutdown();
    for (size_t i = 0; i < TOTALS; i++)
        g_array_unref(counters->generic[i]);
    g_array_unref(counters->results);
    g_string_chunk_free(counters->reasons);
    g_free(counters);
}
