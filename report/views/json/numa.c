/* The nodes of threads and pages. */
#include "report/analysis/numa/numa.h"

#include "report/views/json/json.h"

json_t *glh_json_numa(const struct glh_numa *numa)
{
    json_t *pairs = json_array();
    GLH_EACH (const struct glh_node_pair, pair, numa->pairs)
        json_array_append_new(pairs, json_pack("{si si so so so}", "cpu_node", (int)pair->cpu_node,
                                               "page_node", (int)pair->page_node, "cost",
                                               glh_json_real(pair->cost), "share",
                                               glh_json_real(glh_ratio(pair->cost, numa->cost)),
                                               "samples", glh_json_count(pair->samples)));
    json_t *json = json_pack(
        "{so so so so}", "remote_share",
        numa->cost > 0 ? glh_json_real(numa->remote_cost / numa->cost) : json_null(), "cost",
        glh_json_real(numa->cost), "samples", glh_json_count(numa->samples), "nodes", pairs);
    if (numa->cause)
        json_object_set_new(json, "cause", json_string(glh_remote_cause_name(numa->cause)));
    if (numa->first_line)
        json_object_set_new(json, "first_touch", glh_json_location(numa->first_line));
    return json;
}
