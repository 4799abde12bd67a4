#include "report/views/export/export.h"

#include "util/error.h"

bool glh_export_needs_costs(const glh_profile *profile, GError **error)
{
    return profile->total.cost > 0 ||
           glh_fail(error, "this format holds costs, and the recording has no samples; record a "
                           "longer run, or use `glheap sim`");
}

double glh_export_cost(const glh_profile *profile, double cost)
{
    return glh_source(profile->source)->is_time ? cost * 1e9 : cost;
}

void glh_export_append(GString *out, const char *text, const char *reserved)
{
    g_autofree char *printable = glh_printable(text && *text ? text : "???");
    g_string_append(out, g_strdelimit(printable, reserved, '_'));
}

void glh_export_valgrind_heading(const glh_profile *profile, GString *out)
{
    g_string_append_printf(out,
                           "desc: glheap, source %s: %s\ncmd: ", glh_source_name(profile->source),
                           profile->measure);
    glh_export_append(out, profile->command ? profile->command : profile->program, "");
    g_string_append_c(out, '\n');
}
