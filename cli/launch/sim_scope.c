#include "cli/launch/sim_scope.h"

#include <inttypes.h>
#include <math.h>

#include "cli/launch/latencies.h"
#include "util/error.h"

void glh_sim_scope_clear(glh_sim_scope *scope)
{
    g_free(scope->phase);
    g_free(scope->skip);
    g_free(scope->limit);
}

void glh_sim_scope_add(glh_sim_scope *scope, GOptionContext *context)
{
    const GOptionEntry entries[] = {{"phase", 0, 0, G_OPTION_ARG_FILENAME, &scope->phase,
                                     "Simulate only this phase of glheap_phase()", "NAME"},
                                    {"skip", 0, 0, G_OPTION_ARG_FILENAME, &scope->skip,
                                     "Start after this many accesses, such as 2G", "COUNT"},
                                    {"limit", 0, 0, G_OPTION_ARG_FILENAME, &scope->limit,
                                     "End the program after simulating this many", "COUNT"},
                                    {0}};
    g_option_context_add_main_entries(context, entries, NULL);
}

static bool add_count(GPtrArray *words, const char *name, const char *text, double least,
                      GError **error)
{
    static const char units[] = "kmgt";
    if (!text)
        return true;
    char *end;
    double count = g_ascii_strtod(text, &end);
    bool has_number = end > text;
    const char *unit = *end ? strchr(units, g_ascii_tolower(*end)) : NULL;
    if (unit)
        count *= pow(1000, (double)(unit - units + 1));
    if (!has_number || end[unit != NULL] || !(count >= least && count <= 1e18))
        return glh_fail(error,
                        "bad value '%s' for --%s: expected a count of accesses, such as 500M", text,
                        name);
    g_ptr_array_add(words, g_strdup_printf("--%s=%" PRIu64, name, (uint64_t)count));
    return true;
}

bool glh_sim_scope_words(const glh_sim_scope *scope, GPtrArray *words, GError **error)
{
    if (scope->phase)
        g_ptr_array_add(words, g_strconcat("--phase=", scope->phase, NULL));
    return add_count(words, "skip", scope->skip, 0, error) &&
           add_count(words, "limit", scope->limit, 1, error);
}

char *glh_sim_timing_option(const glh_cache_options *caches, const glh_sim_scope *scope)
{
    struct glh_geometry own;
    glh_machine_geometry(&own);
    union glh_latency_list list = glh_machine_latencies(&own);
    /* An L3 that the user names is all the program's. */
    if (caches->shapes[GLH_CACHE_L3])
        list.named.l3_life = list.named.l3_kib = 0;
    /* A page that is new to a later part of the run is seldom new to the program. */
    if (scope->phase || scope->skip)
        list.named.fault = 0;
    GString *option = g_string_new("--timing=");
    for (size_t i = 0; i < GLH_LATENCY_COUNT; i++)
        g_string_append_printf(option, "%s%" PRIu64, i ? "," : "", list.values[i]);
    return g_string_free(option, false);
}
