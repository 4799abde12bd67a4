#include "report/analysis/sim/simulation.h"
#include "report/views/common/phrases.h"
#include "report/views/html/private.h"

enum { LONGEST_TEXT = 600, MOST_WARNINGS = 30, MOST_COMPARED = 100 };

/* Made from page/ by embed.py. */
extern const char glh_page_before_data[], glh_page_after_data[];

/* With no '<' in it, nothing in the data can end the element that holds it. */
static int append_escaped(const char *text, size_t length, void *page)
{
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '<')
            g_string_append(page, "\\u003c");
        else
            g_string_append_c(page, text[i]);
    }
    return 0;
}

static void append_json(GString *page, const json_t *value)
{
    json_dump_callback(value, append_escaped, page, JSON_COMPACT | JSON_REAL_PRECISION(7));
}

size_t glh_html_bytes(const json_t *value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_json(text, value);
    return text->len;
}

json_t *glh_html_text(const char *text)
{
    if (!text || strnlen(text, LONGEST_TEXT) < LONGEST_TEXT)
        return glh_json_text(text);
    const char *end = g_utf8_find_prev_char(text, text + LONGEST_TEXT);
    g_autofree char *start = g_strdup_printf("%.*s…", end ? (int)(end - text) : 0, text);
    return glh_json_text(start);
}

json_t *glh_html_location(const struct glh_location *location)
{
    if (!location)
        return json_null();
    return json_pack("{so so sI sb}", "function", glh_html_text(location->function), "file",
                     glh_html_text(location->file), "line", (json_int_t)location->line, "is_system",
                     location->is_system);
}

json_t *glh_html_reference(const glh_object *object)
{
    return object ? json_integer(object->index) : json_null();
}

static json_t *warnings(const glh_profile *profile)
{
    json_t *list = json_array();
    GLH_EACH (struct glh_warning, warning, profile->warnings)
        if (json_array_size(list) < MOST_WARNINGS)
            json_array_append_new(list, json_pack("{so sb}", "text", glh_html_text(warning->text),
                                                  "is_note", warning->is_note));
    return list;
}

static json_t *profile_data(const glh_profile *profile, glh_sources *sources)
{
    const struct glh_window *window = &profile->window;
    const char *command = profile->command ? profile->command : profile->program;
    json_t *data = json_pack(
        "{ss ss ss ss so sb so si}", "role",
        glh_source(profile->source)->is_simulated ? "simulated" : "measured", "source",
        glh_source_name(profile->source), "unit", profile->unit, "measure", profile->measure,
        "why_not", glh_html_text(profile->why_not), "is_exact", profile->is_exact, "command",
        glh_html_text(command ? command : "recording"), "processes", profile->processes->len);
    json_object_set_new(data, "cost", glh_json_real(profile->total.cost));
    json_object_set_new(data, "samples", glh_json_count(profile->total.samples));
    json_object_set_new(data, "has_clock",
                        json_boolean(!profile->simulation || !profile->simulation->trace_format));
    json_object_set_new(data, "from_ns", glh_json_count(window->from_ns));
    json_object_set_new(data, "to_ns",
                        glh_json_count(window->to_ns ? window->to_ns : profile->wall_ns));
    json_object_set_new(data, "is_window", json_boolean(window->from_ns || window->to_ns));
    json_object_set_new(data, "phase", glh_html_text(window->phase));
    g_autofree char *model =
        profile->simulation ? glh_simulation_limits(profile->simulation) : NULL;
    json_object_set_new(data, "model", glh_html_text(model));
    json_object_set_new(data, "warnings", warnings(profile));
    json_object_set_new(data, "findings", glh_json_findings(profile));
    json_object_set_new(data, "heap", glh_html_heap(profile));
    json_object_set_new(data, "flame", glh_html_flame(profile));
    json_object_set_new(data, "caches", glh_html_caches(profile));
    glh_html_add_objects(data, profile, sources);
    return data;
}

static json_t *standing(const struct glh_standing *side)
{
    return json_pack("{so so so si}", "object", glh_html_reference(side->object), "share",
                     glh_json_real(side->share), "margin", glh_json_real(side->margin), "rank",
                     side->rank);
}

static json_t *comparison_data(const glh_comparison *comparison)
{
    json_t *rows = json_array();
    GLH_EACH (struct glh_compared, row, comparison->rows)
        if (json_array_size(rows) < MOST_COMPARED)
            json_array_append_new(
                rows, json_pack("{so so so so}", "name", glh_html_text(row->label), "measured",
                                standing(&row->measured), "simulated", standing(&row->simulated),
                                "explanation", glh_html_text(row->explanation)));
    return json_pack("{so so so so so}", "rows", rows, "agreement",
                     glh_json_real(comparison->agreement), "sampling_ceiling",
                     glh_json_real(comparison->sampling_ceiling), "measured_coverage",
                     glh_json_real(comparison->measured_coverage), "simulated_coverage",
                     glh_json_real(comparison->simulated_coverage));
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
    append_json(page, data);
    return g_string_append(page, glh_page_after_data);
}
