#include "report/views/common/usage_words.h"

#include <inttypes.h>

#include "report/views/common/phrases.h"

enum { MOST_NAMES = 12 };

char *glh_list_members(const GPtrArray *members, size_t count)
{
    GString *list = g_string_new(NULL);
    size_t shown = count > MOST_NAMES + 1 ? MOST_NAMES : count;
    for (size_t i = 0; i < shown; i++)
        g_string_append_printf(list, "%s%s",
                               i == 0          ? ""
                               : i + 1 < count ? ", "
                                               : " and ",
                               ((const struct glh_flat_member *)members->pdata[i])->name);
    if (shown < count)
        g_string_append_printf(list, " and %zu more", count - shown);
    return g_string_free(list, false);
}

static void append_index_source(GString *text, const struct glh_use *use)
{
    if (!use->index_source && !use->index_load)
        return;
    g_autofree char *place = glh_place(use->index_load);
    g_string_append_printf(text, ", by %s %s %s",
                           use->shape.origin.is_pointer ? "a pointer" : "an index",
                           use->index_source ? "from" : "loaded at", use->index_source ?: place);
}

char *glh_describe_pattern(const struct glh_use *use)
{
    g_autofree char *pattern = glh_pattern_text(use);
    GString *text = g_string_new(pattern);
    append_index_source(text, use);
    if (use->shape.is_prefetched)
        g_string_append(text, ", prefetched");
    return g_string_free(text, false);
}

char *glh_describe_members(const struct glh_use *use, const glh_object *object)
{
    if (use->members->len == 0)
        return NULL;
    g_autofree char *names = glh_list_members(use->members, use->members->len);
    return g_strdup_printf(
        "Uses %s%s%s: %" PRIu64 " of %" PRIu64 " bytes, on %" PRIu64 " cache line%s.",
        use->members_are_partial ? "at least " : "", names,
        use->members->len > 1      ? " together"
        : use->members_are_partial ? ""
                                   : " alone",
        use->used_bytes, object->type->bytes, use->used_lines, glh_plural(use->used_lines));
}

char *glh_describe_element(const glh_object *object)
{
    uint64_t lines = object->usage->element_lines;
    if (object->usage->members->len == 0)
        return NULL;
    g_autofree char *straddling = glh_describe_straddling(object);
    return g_strdup_printf("An element has %" PRIu64 " bytes and takes %" PRIu64 " cache line%s.%s",
                           object->type->bytes, lines, glh_plural(lines), straddling);
}

char *glh_describe_straddling(const glh_object *object)
{
    const struct glh_usage *usage = object->usage;
    if (usage->members->len == 0 || usage->straddling_part < 0.1)
        return g_strdup("");
    uint64_t line = ((const struct glh_use *)usage->uses->pdata[0])->line_bytes,
             bytes = object->type->bytes;
    g_autofree char *cause =
        bytes % line && line % bytes
            ? g_strdup_printf("%" PRIu64 " bytes do not pack evenly into lines of %" PRIu64, bytes,
                              line)
            : g_strdup_printf("they are not aligned to %" PRIu64 " bytes", MIN(bytes, line));
    return g_strdup_printf(" %.0f%% of the elements straddle %" PRIu64 " lines: %s.",
                           100 * usage->straddling_part, usage->element_lines + 1, cause);
}
