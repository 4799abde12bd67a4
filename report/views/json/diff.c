#include <math.h>

#include "report/views/json/json.h"

static json_t *quantity_json(const struct glh_change *change, enum glh_quantity quantity)
{
    bool is_count = quantity != GLH_DIFF_COST && quantity < GLH_DIFF_OBJECT_QUANTITIES;
    const double values[] = {change->before[quantity], change->after[quantity],
                             glh_change_in(change, quantity)};
    json_t *numbers[G_N_ELEMENTS(values)];
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        numbers[i] = is_count && fabs(values[i]) < 0x1p62 ? json_integer(llround(values[i]))
                                                          : glh_json_real(values[i]);
    return json_pack("{so so so so sb}", "old", numbers[0], "new", numbers[1], "change", numbers[2],
                     "noise", glh_json_real(change->noise[quantity]), "changed",
                     glh_changed(change, quantity));
}

static const char *const keys[] = {
    [GLH_DIFF_COST] = "cost",
    [GLH_DIFF_L1_MISSES] = "l1_misses",
    [GLH_DIFF_DRAM] = "dram_accesses",
    [GLH_DIFF_ALLOCATIONS] = "allocations",
    [GLH_DIFF_PEAK_BYTES] = "peak_bytes",
    [GLH_DIFF_LIVE_BYTES] = "live_bytes",
    [GLH_DIFF_CPU_TIME] = "cpu_seconds",
    [GLH_DIFF_KERNEL_TIME] = "kernel_seconds",
};

static json_t *with_quantities(json_t *json, const glh_diff *diff, const struct glh_change *change)
{
    int count = change == &diff->total ? GLH_DIFF_QUANTITIES : GLH_DIFF_OBJECT_QUANTITIES;
    for (int quantity = 0; quantity < count; quantity++) {
        if (!glh_diff_has(diff, quantity))
            continue;
        json_t *figures = quantity_json(change, quantity);
        if (glh_is_of_heap(quantity) && glh_is_windowed(diff->new))
            json_object_set_new(figures, "whole_run", json_true());
        json_object_set_new(json, keys[quantity], figures);
    }
    return json;
}

static json_t *object_json(const glh_diff *diff, const struct glh_change *change)
{
    const glh_object *object = glh_change_object(change);
    json_t *json = json_pack("{so ss ss so so}", "name", glh_json_text(object->name), "kind",
                             glh_object_kind_name(object->kind), "in",
                             !change->old   ? "new"
                             : !change->new ? "old"
                                            : "both",
                             "old_site", glh_json_location(change->old ? change->old->site : NULL),
                             "new_site", glh_json_location(change->new ? change->new->site : NULL));
    return with_quantities(json, diff, change);
}

static json_t *gate_json(const glh_gate *gate)
{
    static const char *const verdicts[] = {[GLH_GATE_PASSED] = "passed",
                                           [GLH_GATE_UNSURE] = "within-noise",
                                           [GLH_GATE_FAILED] = "failed"};
    if (!gate || gate->verdict == GLH_GATE_NO_VERDICT)
        return json_null();
    json_t *names = json_array();
    if (gate->blames_kernel)
        json_array_append_new(names, json_string("(kernel)"));
    GLH_EACH_POINTER (const struct glh_change, change, gate->culprits)
        json_array_append_new(names, glh_json_text(glh_change_object(change)->name));
    return json_pack("{sf ss ss so}", "limit_percent", gate->limit_percent, "on",
                     keys[gate->quantity], "verdict", verdicts[gate->verdict], "responsible",
                     names);
}

json_t *glh_json_diff(const glh_diff *diff, const glh_gate *gate)
{
    json_t *objects = json_array();
    GLH_EACH (struct glh_change, change, diff->changes)
        json_array_append_new(objects, object_json(diff, change));
    return json_pack("{ss ss so so so so so so}", "source", glh_source_name(diff->new->source),
                     "unit", diff->new->unit, "old", glh_json_run(diff->old), "new",
                     glh_json_run(diff->new), "total",
                     with_quantities(json_object(), diff, &diff->total), "gate", gate_json(gate),
                     "no_verdict", glh_json_text(gate ? gate->cause : NULL), "objects", objects);
}
