/* How an object is used. */
#include "report/views/common/usage_words.h"
#include "report/views/json/json.h"

static const char *const pattern_keys[] = {
    [GLH_PATTERN_UNKNOWN] = "unknown", [GLH_PATTERN_STREAM] = "stream",
    [GLH_PATTERN_STRIDE] = "stride",   [GLH_PATTERN_RANDOM] = "random",
    [GLH_PATTERN_CHASE] = "chase",     [GLH_PATTERN_RUNS] = "runs",
    [GLH_PATTERN_SEARCH] = "search",
};

json_t *glh_json_members(const GPtrArray *members)
{
    json_t *names = json_array();
    GLH_EACH_POINTER (struct glh_flat_member, member, members)
        json_array_append_new(names, glh_json_text(member->name));
    return names;
}

static json_t *count_or_null(uint64_t count)
{
    return count ? glh_json_count(count) : json_null();
}

static json_t *json_of_use(const struct glh_use *use, const glh_object *object)
{
    g_autofree char *pattern = glh_describe_pattern(use),
                    *members = glh_describe_members(use, object);
    pattern[0] = g_ascii_toupper(pattern[0]);
    g_autofree char *text = g_strconcat(pattern, members ? ". " : ".", members, NULL);
    return json_pack(
        "{s:o,s:o,s:s,s:o,s:o,s:b,s:o,s:b,s:o,s:o,s:o}", "site", glh_json_location(use->line),
        "share", glh_json_real(glh_ratio(use->cost, object->costs.cost)), "pattern",
        pattern_keys[use->pattern], "stride", count_or_null(use->stride), "index_from",
        glh_json_text(use->index_source), "prefetched", use->shape.is_prefetched, "members",
        glh_json_members(use->members), "members_partial", use->members_are_partial, "used_bytes",
        count_or_null(use->used_bytes), "used_cache_lines", count_or_null(use->used_lines), "text",
        glh_json_text(text));
}

json_t *glh_json_usage(const glh_object *object)
{
    if (!object->usage)
        return json_null();
    json_t *loops = json_array();
    GLH_EACH_POINTER (struct glh_use, use, object->usage->uses)
        json_array_append_new(loops, json_of_use(use, object));
    g_autofree char *text = glh_describe_element(object);
    return json_pack("{s:o,s:o,s:o,s:o}", "straddling_share",
                     glh_json_real(object->usage->straddling_part), "element_cache_lines",
                     count_or_null(object->usage->element_lines), "text", glh_json_text(text),
                     "loops", loops);
}
