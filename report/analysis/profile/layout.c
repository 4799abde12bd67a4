#include "report/analysis/profile/layout.h"

#include <string.h>

enum { MOST_NESTING = 6 };

struct layout {
    const glh_object *object;
    uint64_t line_bytes;
    GArray *rows;
    uint64_t cache_line; /* the last whose start was marked */
};

static bool has_members(const struct glh_type *type)
{
    return type && type->member_count;
}

static double cost_of(const glh_object *object, const struct glh_member *member, uint64_t offset)
{
    bool is_endless = member->type && member->type->is_open_ended && !member->bytes;
    double cost = 0;
    GLH_EACH_POINTER (const struct glh_group, group, object->fields)
        if (group->field && group->field->offset >= offset &&
            (is_endless || group->field->offset - offset < member->bytes))
            cost += group->costs.cost;
    return cost;
}

static void add_mark(struct layout *layout, enum glh_layout_kind kind, int depth, uint64_t offset,
                     uint64_t bytes)
{
    struct glh_layout_row row = {.kind = kind, .depth = depth, .offset = offset, .bytes = bytes};
    g_array_append_val(layout->rows, row);
}

static void mark_cache_line(struct layout *layout, int depth, uint64_t offset)
{
    uint64_t line = offset / layout->line_bytes, past = offset % layout->line_bytes;
    if (line > layout->cache_line)
        add_mark(layout, GLH_LAYOUT_BOUNDARY, depth, offset - past, past);
    layout->cache_line = MAX(layout->cache_line, line);
}

static void add_members(struct layout *layout, const struct glh_type *type, int depth,
                        uint64_t start);

static void add_member(struct layout *layout, const struct glh_member *member, int depth,
                       uint64_t offset, bool overlaps)
{
    double cost = cost_of(layout->object, member, offset);
    const struct glh_type *inner = glh_type_element(member->type);
    bool is_anonymous = !member->name && !member->is_base;
    bool opens =
        has_members(inner) && depth < MOST_NESTING && !overlaps && (cost > 0 || is_anonymous);
    struct glh_layout_row row = {opens ? GLH_LAYOUT_OPEN : GLH_LAYOUT_MEMBER,
                                 depth,
                                 member,
                                 offset,
                                 member->bytes,
                                 cost,
                                 overlaps};
    g_array_append_val(layout->rows, row);
    if (opens) {
        add_members(layout, inner, depth + 1, offset);
        add_mark(layout, GLH_LAYOUT_CLOSE, depth, offset + member->bytes, 0);
    }
}

static void add_members(struct layout *layout, const struct glh_type *type, int depth,
                        uint64_t start)
{
    uint64_t end = 0;
    for (size_t i = 0; i < type->member_count; i++) {
        const struct glh_member *member = &type->members[i];
        bool overlaps =
            i && member->offset == member[-1].offset && member->offset < end && !member[-1].is_base;
        if (member->offset > end)
            add_mark(layout, GLH_LAYOUT_HOLE, depth, start + end, member->offset - end);
        mark_cache_line(layout, depth, start + member->offset);
        add_member(layout, member, depth, start + member->offset, overlaps);
        end = MAX(end, member->offset + member->bytes);
    }
    if (type->bytes > end)
        add_mark(layout, GLH_LAYOUT_PADDING, depth, start + end, type->bytes - end);
}

GArray *glh_layout_of(const glh_object *object, uint64_t line_bytes)
{
    struct layout layout = {object, line_bytes,
                            g_array_new(false, false, sizeof(struct glh_layout_row))};
    if (has_members(object->type))
        add_members(&layout, object->type, 0, 0);
    return layout.rows;
}

char *glh_member_declaration(const struct glh_member *member)
{
    const char *type = member->type ? member->type->name : "?",
               *name = member->name ? member->name : "";
    if (member->is_base)
        return g_strdup_printf("%s /* base */", type);
    if (member->bits)
        return g_strdup_printf("%s %s:%u", type, name, member->bits);
    const char *element = member->type ? glh_type_element(member->type)->name : type;
    const char *bounds = g_str_has_prefix(type, element) ? type + strlen(element) : "";
    g_autofree char *stem = g_strndup(type, strlen(type) - strlen(bounds));
    const char *space = !*name || g_str_has_suffix(stem, "*") ? "" : " ";
    return g_strconcat(stem, space, name, bounds, NULL);
}
