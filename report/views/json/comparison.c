/* Measured beside simulated, as JSON. */
#include "report/views/json/json.h"

static json_t *side_of(const glh_profile *profile, const struct glh_standing *standing)
{
    json_t *object = glh_json_object(profile, standing->object);
    json_object_update_new(object,
                           json_pack("{so so so}", "data_share", glh_json_real(standing->share),
                                     "data_margin", glh_json_real(standing->margin), "rank",
                                     standing->rank ? json_integer(standing->rank) : json_null()));
    return object;
}

static json_t *run_of(const glh_profile *profile, double coverage)
{
    json_t *run = glh_json_run(profile);
    json_object_set_new(run, "coverage", glh_json_real(coverage));
    return run;
}

json_t *glh_json_comparison(const glh_comparison *comparison)
{
    json_t *rows = json_array();
    GLH_EACH (const struct glh_compared, row, comparison->rows)
        json_array_append_new(
            rows,
            json_pack("{so so so so so so}", "name", glh_json_text(row->name), "difference",
                      glh_json_real(row->measured.share - row->simulated.share), "reason",
                      glh_json_text(row->reason), "explanation", glh_json_text(row->explanation),
                      "measured", side_of(comparison->measured, &row->measured), "simulated",
                      side_of(comparison->simulated, &row->simulated)));
    bool is_judged = comparison->measured_coverage > 0 && comparison->simulated_coverage > 0;
    return json_pack(
        "{so so so so so}", "agreement",
        is_judged ? glh_json_real(comparison->agreement) : json_null(), "sampling_ceiling",
        is_judged ? glh_json_real(comparison->sampling_ceiling) : json_null(), "measured",
        run_of(comparison->measured, comparison->measured_coverage), "simulated",
        run_of(comparison->simulated, comparison->simulated_coverage), "objects", rows);
}
