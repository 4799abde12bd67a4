#include "cli/commands/doctor_known.h"

#include <math.h>
#include <sys/prctl.h>
#include <time.h>

#include "base/page.h"
#include "format/settings.h"
#include "include/glheap.h"
#include "report/views/common/terminal.h"
#include "util/each.h"

/* The large table has three quarters of the time, the page faults or the simulated reads. */
#define LARGE_SHARE 0.75
#define TOLERANCE 0.12

enum { LARGE_BYTES = 384 << 20, SMALL_BYTES = 8 << 10, STEPS = 100000 };

struct line {
    struct line *next;
    char unused[56];
};

static void *new_table(size_t bytes, const char *name)
{
    void *table = aligned_alloc(glh_page_bytes(), bytes);
    glheap_name(table, name);
    return table;
}

/* One cycle through all the lines, in an order that no prefetcher can follow. */
static struct line *new_cycle(size_t bytes, const char *name)
{
    size_t count = (size_t)1 << (g_bit_storage(bytes / sizeof(struct line)) - 1);
    struct line *lines = new_table(count * sizeof *lines, name);
    for (size_t i = 0; i < count; i++)
        lines[i].next = &lines[(i * 1664525 + 1013904223) % count];
    return lines;
}

static __attribute__((noinline)) struct line *walk(struct line *line)
{
    for (int i = 0; i < STEPS; i++)
        line = ((volatile struct line *)line)->next;
    return line;
}

/* Reading the CPU clock often would cost samples on a busy machine. */
static void walk_for(struct line *line, double seconds)
{
    clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC);
    for (clock_t now = clock(); now < end; now = clock()) {
        gint64 pause_end = g_get_monotonic_time() + (end - now) * G_USEC_PER_SEC / CLOCKS_PER_SEC;
        while (g_get_monotonic_time() < pause_end)
            line = walk(line);
    }
}

static void touch_pages(volatile char *table, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += glh_page_bytes())
        table[at] = 1;
}

void glh_known_program(enum glh_source source)
{
    if (source == GLH_SOURCE_FAULTS || source == GLH_SOURCE_SIM) {
        size_t bytes = source == GLH_SOURCE_SIM ? LARGE_BYTES / 16 : LARGE_BYTES;
        prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
        touch_pages(new_table(bytes, "large"), bytes);
        touch_pages(new_table(bytes / 3, "small"), bytes / 3);
        return;
    }
    walk_for(new_cycle(LARGE_BYTES, "large"), 2 * LARGE_SHARE);
    walk_for(new_cycle(SMALL_BYTES, "small"), 2 * (1 - LARGE_SHARE));
}

static struct glh_costs costs_of(const glh_profile *profile, const char *name)
{
    GLH_EACH_POINTER (glh_object, object, profile->objects) {
        if (g_str_equal(object->name, name))
            return object->costs;
    }
    return (struct glh_costs){0};
}

static bool shares_hold(const glh_profile *profile, char **evidence)
{
    double large = costs_of(profile, "large").cost, small = costs_of(profile, "small").cost;
    double share = glh_ratio(large, large + small);
    *evidence = g_strdup_printf("The larger of two tables got %s of their cost; the truth is %s.",
                                glh_percent(share).text, glh_percent(LARGE_SHARE).text);
    return fabs(share - LARGE_SHARE) < TOLERANCE;
}

static double part_of_loads(const struct glh_costs *costs, enum glh_level first,
                            enum glh_level last)
{
    double part = 0;
    for (enum glh_level level = first; level <= last; level++)
        part += costs->periods.loads[level];
    return glh_ratio(part, costs->load_events);
}

/* What the hardware samples depends on its model, so the levels are checked and not the shares. */
static bool levels_hold(const glh_profile *profile, char **evidence)
{
    struct glh_costs large = costs_of(profile, "large"), small = costs_of(profile, "small");
    double far = part_of_loads(&large, GLH_LEVEL_L3, GLH_LEVEL_OTHER);
    double near = part_of_loads(&small, GLH_LEVEL_L1, GLH_LEVEL_L1);
    *evidence =
        g_strdup_printf("Of %s samples in a large table, %s were served beyond L2, in %.0f cycles "
                        "on average; of %s "
                        "in a small one, %s by L1. Both should be nearly all.",
                        glh_exact(large.samples).text, glh_percent(far).text, large.mean_latency,
                        glh_exact(small.samples).text, glh_percent(near).text);
    return far > 0.5 && near > 0.5;
}

bool glh_known_answer_holds(enum glh_source source, const glh_profile *profile, char **evidence)
{
    if (profile->source != source) {
        *evidence = g_strdup_printf("The run fell back to %s.", glh_source_name(profile->source));
        return false;
    }
    return glh_source(source)->is_hardware ? levels_hold(profile, evidence)
                                           : shares_hold(profile, evidence);
}
