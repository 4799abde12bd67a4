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
                           use->reading.origin.is_pointer ? "a pointer" : "an index",
                           use->index_source ? "from" : "loaded at", use->index_source ?: place);
}

char *glh_describe_pattern(const struct glh_use *use)
{
    GString *text = g_string_new(NULL);
    if (use->pattern == GLH_PATTERN_STRIDE && use->stride)
        g_string_printf(text, "a stride of %s bytes", glh_exact(use->stride).text);
    else if (use->pattern == GLH_PATTERN_STRIDE)
        g_string_assign(text, "a stride that is set at run time");
    else if (use->pattern == GLH_PATTERN_CHASE)
        g_string_printf(text, "a dependent chase%s",
                        use->order == GLH_IN_ORDER ? ", in the order of the addresses" : "");
    else if (use->pattern == GLH_PATTERN_UNKNOWN)
        g_string_assign(text, "no loop moves its address");
    else
        g_string_assign(text, use->pattern == GLH_PATTERN_STREAM ? "a stream" : "random");
    append_index_source(text, use);
    if (use->reading.is_prefetched)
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
    return g_strdup_printf("An element has %" PRIu64 " bytes and takes %" PRIu64 " cache line%s.",
                           object->type->bytes, lines, glh_plural(lines));
}
