/* The findings. */
#include "report/views/common/finding_words.h"
#include "report/views/common/whatif_words.h"
#include "report/views/json/json.h"

static json_t *json_of_finding(const glh_profile *profile, const struct glh_finding *finding)
{
    g_auto(glh_finding_words) words = glh_word_finding(profile, finding);
    g_autofree char *command = glh_finding_command(profile, finding);
    json_t *json = json_pack(
        "{s:s,s:o,s:o,s:o,s:o,s:s,s:o,s:o,s:o,s:o}", "kind", words.kind, "object",
        glh_json_text(finding->object->name), "object_index",
        glh_json_count(finding->object->index), "site", glh_json_location(finding->line), "share",
        glh_json_real(finding->share), "share_of", glh_finding_whole(profile, finding), "title",
        glh_json_text(words.title->str), "evidence", glh_json_text(words.evidence->str), "change",
        glh_json_text(words.change->str), "command", glh_json_text(command));
    g_autofree char *whatif = glh_whatif_command_for(profile, finding);
    json_object_set_new(json, "whatif", glh_json_text(whatif));
    if (finding->hot_fields.order)
        json_object_set_new(json, "order", glh_json_members(finding->hot_fields.order));
    if (finding->conflict.padding)
        json_object_set_new(json, "padding", glh_json_count(finding->conflict.padding));
    return json;
}

json_t *glh_json_findings(const glh_profile *profile)
{
    json_t *findings = json_array();
    for (size_t i = 0; profile->findings && i < profile->findings->count; i++)
        json_array_append_new(findings, json_of_finding(profile, &profile->findings->items[i]));
    return findings;
}
