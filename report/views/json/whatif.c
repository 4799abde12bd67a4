/* Each change beside the present layout, as JSON. */
#include "report/views/json/whatif.h"

#include "report/views/common/whatif_words.h"

static json_t *result_json(const struct glh_layout_result *result)
{
    const uint64_t *levels = result->levels;
    return json_pack(
        "{s{so so so so} so so so}", "levels", "l1", glh_json_count(levels[GLH_SIM_L1]), "l2",
        glh_json_count(levels[GLH_SIM_L2]), "l3", glh_json_count(levels[GLH_SIM_L3]), "dram",
        glh_json_count(levels[GLH_SIM_DRAM]), "tlb_misses", glh_json_count(result->tlb_misses),
        "page_faults", glh_json_count(result->page_faults), "seconds",
        glh_json_real(result->seconds));
}

static json_t *prediction_json(const glh_whatif *whatif, const struct glh_prediction *prediction)
{
    const glh_object *object =
        g_array_index(prediction->objects, struct glh_changed_object, 0).object;
    g_autofree char *verdict = glh_whatif_verdict(whatif, prediction),
                    *edit = glh_whatif_edit(prediction);
    json_t *row =
        json_pack("{so so so}", "change", glh_json_text(prediction->change->option), "object",
                  glh_json_text(object->name), "site", glh_json_location(object->site));
    json_object_update_new(row, result_json(&prediction->result));
    json_object_update_new(
        row, json_pack("{s{so so so} ss so so so}", "speedup", "low",
                       glh_json_real(prediction->low), "likely", glh_json_real(prediction->likely),
                       "high", glh_json_real(prediction->high), "effect",
                       glh_effect_name(prediction->effect), "verdict", glh_json_text(verdict),
                       "doubt", glh_json_text(prediction->doubt), "edit", glh_json_text(edit)));
    return row;
}

json_t *glh_json_whatif(const glh_whatif *whatif)
{
    json_t *changes = json_array();
    GLH_EACH (const struct glh_prediction, prediction, whatif->predictions)
        json_array_append_new(changes, prediction_json(whatif, prediction));
    g_autofree char *limits = glh_whatif_limits(whatif);
    return json_pack("{so so so so}", "baseline", result_json(&whatif->present), "changes", changes,
                     "limits", glh_json_text(limits), "run", glh_json_run(whatif->profile));
}
