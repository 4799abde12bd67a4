#include "report/analysis/compare/gate.h"

#include <inttypes.h>

/* The culprits are listed until they explain this much of the rises, or are this many. */
#define EXPLAINED 0.9
enum { MOST_CULPRITS = 5 };

static enum glh_verdict verdict_on(const glh_diff *diff, enum glh_quantity quantity,
                                   double limit_percent)
{
    if (100 * glh_change_in(&diff->total, quantity) <= limit_percent * diff->total.before[quantity])
        return GLH_GATE_PASSED;
    return glh_changed(&diff->total, quantity) ? GLH_GATE_FAILED : GLH_GATE_UNSURE;
}

static int exit_status_of(const glh_profile *profile)
{
    int status = -1;
    GLH_EACH (const struct glh_process, process, profile->processes)
        status = MAX(status, process->exit_status);
    return status;
}

/* A run that was cut short, or that gave up early, looks cheap. */
static void find_cause(const glh_diff *diff, glh_gate *gate)
{
    unsigned hides = glh_is_of_heap(gate->quantity) ? GLH_HIDES_HEAP : GLH_HIDES_COSTS;
    gate->lacking = glh_profile_gap(diff->new, hides) ? diff->new : diff->old;
    gate->gap = glh_profile_gap(gate->lacking, hides);
    int before = exit_status_of(diff->old), after = exit_status_of(diff->new);
    if (gate->gap) {
        gate->cause = g_strdup(gate->gap->text);
    } else if (MAX(before, 0) != MAX(after, 0) && (MIN(before, after) >= 0 || after > 0)) {
        gate->lacking = after > 0 ? diff->new : diff->old;
        gate->cause = g_strdup_printf("the program exited with status %d, unlike in the other, so "
                                      "it may not have done the same work",
                                      after > 0 ? after : before);
    } else if (gate->verdict == GLH_GATE_UNSURE && diff->new->total.samples < GLH_FEW_SAMPLES) {
        gate->lacking = diff->new;
        gate->cause =
            g_strdup_printf("%" PRIu64 " samples are too few to tell a rise above the "
                            "limit from noise; record longer runs, or gate on `glheap sim`",
                            diff->new->total.samples);
    }
}

static int by_rise(const void *one, const void *other, void *quantity)
{
    double a = glh_change_in(*(struct glh_change *const *)one, *(enum glh_quantity *)quantity);
    double b = glh_change_in(*(struct glh_change *const *)other, *(enum glh_quantity *)quantity);
    return GLH_ORDER(b, a);
}

static void find_culprits(const glh_diff *diff, glh_gate *gate)
{
    GPtrArray *risen = gate->culprits;
    enum glh_quantity by = gate->quantity == GLH_DIFF_CPU_TIME ? GLH_DIFF_COST : gate->quantity;
    gate->culprits_by = by;
    gate->blames_kernel = gate->quantity == GLH_DIFF_CPU_TIME &&
                          2 * glh_change_in(&diff->total, GLH_DIFF_KERNEL_TIME) >=
                              glh_change_in(&diff->total, GLH_DIFF_CPU_TIME);
    double rises = 0, explained = 0;
    GLH_EACH (struct glh_change, change, diff->changes) {
        if (glh_change_in(change, by) > 0) {
            g_ptr_array_add(risen, change);
            rises += glh_change_in(change, by);
        }
    }
    g_ptr_array_sort_with_data(risen, by_rise, &by);
    guint count = 0;
    while (count < MIN(risen->len, MOST_CULPRITS) && explained < EXPLAINED * rises &&
           ((!count && !gate->blames_kernel) || glh_changed(risen->pdata[count], by)))
        explained += glh_change_in(risen->pdata[count++], by);
    g_ptr_array_set_size(risen, (int)count);
}

glh_gate glh_gate_judge(const glh_diff *diff, enum glh_quantity on, double limit_percent)
{
    glh_gate gate = {limit_percent, verdict_on(diff, on, limit_percent), on,
                     .culprits = g_ptr_array_new()};
    if (on == GLH_DIFF_COST && glh_diff_has(diff, GLH_DIFF_CPU_TIME)) {
        /* The timer's cost is a part of the CPU time. Any other source's must pass as well. */
        enum glh_verdict verdict = verdict_on(diff, GLH_DIFF_CPU_TIME, limit_percent);
        if (glh_source(diff->new->source)->is_time || verdict > gate.verdict) {
            gate.verdict = verdict;
            gate.quantity = GLH_DIFF_CPU_TIME;
        }
    }
    find_cause(diff, &gate);
    if (gate.cause)
        gate.verdict = GLH_GATE_NO_VERDICT;
    if (gate.verdict == GLH_GATE_FAILED)
        find_culprits(diff, &gate);
    return gate;
}

void glh_gate_clear(glh_gate *gate)
{
    g_free(gate->cause);
    g_clear_pointer(&gate->culprits, g_ptr_array_unref);
}
