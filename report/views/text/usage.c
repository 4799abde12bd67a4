#include "report/views/text/usage.h"

#include <inttypes.h>

#include "report/views/json/json.h"
#include "report/views/text/report_parts.h"

enum { MOST_NAMES = 12 };

static const char *const pattern_keys[] = {
    [GLH_PATTERN_UNKNOWN] = "unknown", [GLH_PATTERN_STREAM] = "stream",
    [GLH_PATTERN_STRIDE] = "stride",   [GLH_PATTERN_RANDOM] = "random",
    [GLH_PATTERN_CHASE] = "chase",
};

char *glh_list_pieces(const GPtrArray *pieces, size_t count)
{
    GString *list = g_string_new(NULL);
    size_t shown = count > MOST_NAMES + 1 ? MOST_NAMES : count;
    for (size_t i = 0; i < shown; i++)
        g_string_append_printf(list, "%s%s",
                               i == 0          ? ""
                               : i + 1 < count ? ", "
                                               : " and ",
                               ((const struct glh_piece *)pieces->pdata[i])->name);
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

static char *describe_members(const struct glh_use *use, const glh_object *object)
{
    if (use->pieces->len == 0)
        return NULL;
    g_autofree char *names = glh_list_pieces(use->pieces, use->pieces->len);
    return g_strdup_printf(
        "Uses %s%s%s: %" PRIu64 " of %" PRIu64 " bytes, on %" PRIu64 " cache line%s.",
        use->pieces_are_partial ? "at least " : "", names,
        use->pieces->len > 1      ? " together"
        : use->pieces_are_partial ? ""
                                  : " alone",
        use->used_bytes, object->type->bytes, use->used_lines, glh_plural(use->used_lines));
}

static char *describe_element(const glh_object *object)
{
    uint64_t lines = object->usage->element_lines;
    if (object->usage->pieces->len == 0)
        return NULL;
    return g_strdup_printf("An element has %" PRIu64 " bytes and takes %" PRIu64 " cache line%s.",
                           object->type->bytes, lines, glh_plural(lines));
}

void glh_view_usage(const struct glh_terminal *terminal, const glh_object *object)
{
    if (!object->usage)
        return;
    glh_heading(terminal, "How it is used");
    g_autofree char *element = describe_element(object);
    if (element)
        glh_paragraph(terminal, GLH_PLAIN, "  ", "%s", element);
    g_autoptr(glh_grid) grid = glh_grid_new(terminal, 2);
    glh_grid_column(grid, "Of it", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Loop at", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "Pattern", GLH_COLUMN_PROSE, 0);
    GLH_EACH_POINTER (struct glh_use, use, object->usage->uses) {
        g_autofree char *place = glh_place(use->line), *pattern = glh_describe_pattern(use);
        g_autofree char *members = describe_members(use, object);
        glh_grid_cell(grid, "%s", glh_percent(glh_ratio(use->cost, object->costs.cost)).text);
        glh_grid_cell(grid, "%s", place);
        glh_grid_cell(grid, "%s", pattern);
        if (members)
            glh_grid_note(grid, 2, GLH_PLAIN, "%s", members);
    }
    glh_grid_print(grid);
}

json_t *glh_json_pieces(const GPtrArray *pieces)
{
    json_t *names = json_array();
    GLH_EACH_POINTER (struct glh_piece, piece, pieces)
        json_array_append_new(names, glh_json_text(piece->name));
    return names;
}

static json_t *count_or_null(uint64_t count)
{
    return count ? glh_json_count(count) : json_null();
}

static json_t *json_of_use(const struct glh_use *use, const glh_object *object)
{
    g_autofree char *pattern = glh_describe_pattern(use), *members = describe_members(use, object);
    pattern[0] = g_ascii_toupper(pattern[0]);
    g_autofree char *text = g_strconcat(pattern, members ? ". " : ".", members, NULL);
    return json_pack(
        "{s:o,s:o,s:s,s:o,s:o,s:b,s:o,s:b,s:o,s:o,s:o}", "site", glh_json_location(use->line),
        "share", glh_json_real(glh_ratio(use->cost, object->costs.cost)), "pattern",
        pattern_keys[use->pattern], "stride", count_or_null(use->stride), "index_from",
        glh_json_text(use->index_source), "prefetched", use->reading.is_prefetched, "members",
        glh_json_pieces(use->pieces), "members_partial", use->pieces_are_partial, "used_bytes",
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
    g_autofree char *text = describe_element(object);
    return json_pack("{s:o,s:o,s:o}", "element_cache_lines",
                     count_or_null(object->usage->element_lines), "text", glh_json_text(text),
                     "loops", loops);
}
