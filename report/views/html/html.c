#include "report/analysis/sim/simulation.h"
#include "report/views/html/private.h"

enum { MOST_COMPARED = 100 };

/* Made from page/ by embed.py. */
extern const char glh_page_before_data[], glh_page_after_data[];

static json_t *traits_of(const glh_profile *profile)
{
    const struct glh_source_traits *source = glh_source(profile->source);
    return json_pack("{ss sb sb sb sb sb sb}", "heading", source->heading, "is_time",
                     source->is_time, "has_levels", source->has_levels, "has_probes",
                     source->has_probes, "is_hardware", source->is_hardware, "is_simulated",
                     source->is_simulated, "has_clock",
                     !profile->simulation || !profile->simulation->trace_format);
}

static json_t *profile_data(const glh_profile *profile, glh_sources *sources)
{
    return json_pack("{so so s{so so so}}", "report", glh_html_report(profile, sources), "traits",
                     traits_of(profile), "charts", "heap", glh_html_heap(profile), "flame",
                     glh_html_flame(profile), "sets", glh_html_caches(profile));
}

/* The objects are in the profiles already. */
static json_t *comparison_data(const glh_comparison *comparison)
{
    static const char *const sides[] = {"measured", "simulated"};
    json_t *data = glh_json_comparison(comparison);
    glh_html_trim(data, MOST_COMPARED);
    json_t *rows = json_object_get(data, "objects");
    for (size_t i = 0; i < json_array_size(rows); i++)
        for (size_t side = 0; side < G_N_ELEMENTS(sides); side++)
            json_decref(
                glh_html_take_details(json_object_get(json_array_get(rows, i), sides[side])));
    return data;
}

GString *glh_html_page(const glh_profile *measured, const glh_profile *simulated,
                       glh_sources *sources, GError **error)
{
    g_autoptr(glh_comparison) comparison = NULL;
    if (measured && simulated && !(comparison = glh_compare(measured, simulated, error)))
        return NULL;
    json_auto_t *data = json_pack("{ss s[o*o*] so?}", "version", GLH_VERSION, "profiles",
                                  measured ? profile_data(measured, sources) : NULL,
                                  simulated ? profile_data(simulated, sources) : NULL, "comparison",
                                  comparison ? comparison_data(comparison) : NULL);
    GString *page = g_string_new(glh_page_before_data);
    glh_html_append(page, data);
    return g_string_append(page, glh_page_after_data);
}
