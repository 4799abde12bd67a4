/* A row for each object, as RFC 4180 has it, under the names that the JSON uses. */
#include "report/views/export/export.h"
#include "report/views/json/json.h"
#include "util/error.h"

/* Quotes do not stop a spreadsheet from taking "=1+1" for a formula, or "1e5" for a number. An
 * apostrophe does. */
static void write_text(const char *text, GString *out)
{
    g_autofree char *printable = glh_printable(text ? text : "");
    g_autoptr(GString) cell = g_string_new(printable);
    g_string_replace(cell, "\"", "\"\"", 0);
    bool is_plain = !*printable || g_unichar_isalpha(g_utf8_get_char(printable)) ||
                    *printable == '_' || (*printable == '/' && printable[1]);
    g_string_append_printf(out, "\"%s%s\",", is_plain ? "" : "'", cell->str);
}

static void write_count(uint64_t count, GString *out)
{
    g_string_append_printf(out, "%" G_GUINT64_FORMAT ",", count);
}

static void end_row(GString *out)
{
    g_string_append(g_string_truncate(out, out->len - 1), "\r\n");
}

static void write_object(const glh_profile *profile, const glh_object *object, json_t *all_levels,
                         GString *out)
{
    const struct glh_location *site = object->site ? object->site : &(struct glh_location){0};
    write_text(object->name, out);
    write_text(glh_object_kind_name(object->kind), out);
    write_text(object->type ? object->type->name : NULL, out);
    write_text(site->function, out);
    write_text(site->file, out);
    g_string_append_printf(out, site->line ? "%u," : ",", site->line);
    write_text(glh_source_name(profile->source), out);
    write_text(profile->unit, out);
    g_string_append_printf(out, "%.15g,%.9g,", object->costs.cost, object->costs.share);
    write_count(object->costs.samples, out);
    write_count(object->heap.allocations, out);
    write_count(object->variable ? object->size : object->heap.bytes, out);
    write_count(object->heap.peak_bytes, out);
    write_count(object->heap.live_bytes, out);
    g_string_append_printf(out, "%s,", glh_sharing_name(object->sharing.kind));

    json_auto_t *levels = glh_json_levels(profile, &object->costs);
    for (void *at = json_object_iter(all_levels); at; at = json_object_iter_next(all_levels, at)) {
        json_t *count = json_object_get(levels, json_object_iter_key(at));
        if (count)
            write_count(json_integer_value(count), out);
        else
            g_string_append_c(out, ','); /* not probed, which is not zero */
    }
    end_row(out);
}

bool glh_export_csv(const glh_profile *profile, GString *out, GError **error)
{
    if (profile->objects->len == 0)
        return glh_fail(error, "the recording has no objects; record a longer run");
    g_string_append(out, "name,kind,type,function,file,line,source,unit,cost,share,samples,"
                         "allocations,bytes,peak_bytes,live_bytes,sharing,");
    json_auto_t *levels = glh_json_levels(profile, &profile->total);
    for (void *at = json_object_iter(levels); at; at = json_object_iter_next(levels, at))
        g_string_append_printf(out, "%s,", json_object_iter_key(at));
    end_row(out);
    GLH_EACH_POINTER (glh_object, object, profile->objects)
        write_object(profile, object, levels, out);
    return true;
}
